# The C++ containers that the .pxd files hold, with only the members that are used.
# Cython copies every member for every type of element, in every module, and with `libcpp`'s full
# declarations that is a third of the time to translate.

from libcpp.utility cimport pair


cdef extern from "<vector>" namespace "std" nogil:
    cdef cppclass vector[T]:
        cppclass iterator:
            T& operator*()
            iterator operator++()
            iterator operator+(size_t)
            ptrdiff_t operator-(iterator)
            bint operator!=(iterator)

        vector()
        vector(size_t) except +
        vector& operator=(vector&) except +
        bint operator==(vector&)
        T& operator[](size_t)
        T& back()
        T* data()
        iterator begin()
        iterator end()
        size_t size()
        size_t capacity()
        bint empty()
        void assign(size_t, const T&) except +
        void assign(const T*, const T*) except +
        void reserve(size_t) except +
        void resize(size_t) except +
        void resize(size_t, const T&) except +
        void push_back(const T&) except +
        void insert(iterator, iterator, iterator) except +
        void pop_back()
        void clear()


cdef extern from "<deque>" namespace "std" nogil:
    cdef cppclass deque[T]:
        T& operator[](size_t)
        T& back()
        size_t size()
        void push_back(const T&) except +


cdef extern from "<map>" namespace "std" nogil:
    cdef cppclass ordered_map "std::map"[K, V]:
        cppclass iterator:
            pair[K, V]& operator*()
            iterator operator++()
            iterator operator--()
            bint operator==(iterator)
            bint operator!=(iterator)

        V& operator[](const K&)
        iterator begin()
        iterator end()
        iterator upper_bound(const K&)
        size_t size()
        bint empty()
        size_t erase(const K&)
