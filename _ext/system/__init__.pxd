# With this, Cython follows relative cimports when it lists what a module depends on.
