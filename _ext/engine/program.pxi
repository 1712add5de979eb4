# A fused program in native form: stages that each run over a chunk of a row.

cdef enum:
    MAX_LOOP_ARGS = 12


cdef cppclass Stage:
    # Either a chain of register steps, with a twin that notes flags after each...
    vector[Step] steps, noting_steps
    size_t width
    vector[StepOperand] accesses  # For verifying, with the bytes in their elements.
    vector[size_t] access_sizes
    # ...or a call to a loop.
    Loop loop
    void* data
    LoopParams params
    int event
    size_t arg_count
    size_t slots[MAX_LOOP_ARGS]
    intptr_t strides[MAX_LOOP_ARGS]
    size_t sizes[MAX_LOOP_ARGS]


cdef cppclass ProgramData:
    Kernels kernels
    vector[Stage] stages
    vector[size_t] scales  # For each input and the output: bytes per element, or 0 for a splat.
    vector[size_t] sizes
    vector[size_t] buffers  # For each slot: where in the scratch its splat or temporary lies.
    size_t spare, chunk
    int watched  # The flags that some register step wants to hear of.


def has_step(str name, str type):
    return current.find_step(name.encode(), type.encode(), 8) != NULL


cdef Step make_step(step, size_t width, list scales) except *:
    cdef Step made
    made.kernel = current.find_step(step.name.encode(), step.type.encode(), width)
    if made.kernel == NULL:
        raise SystemError(f"no kernel for {step}")
    made.first.slot, made.first.scale = step.first or (0, 0)
    made.second.slot, made.second.scale = step.second or (0, 0)
    made.params[0], made.params[1] = step.params
    made.writes = step.name in ("store", "finish")
    made.is_splat = made.first.slot < len(scales) and made.first.scale == 0
    return made


cdef bind_loop(Stage* stage, call):
    cdef int index
    if call.name == "ufunc":
        ufunc, dtypes = call.detail
        index = find_ufunc_loop(ufunc, dtypes)
        if index >= 0:
            stage.loop = <Loop>(<PyUFuncObject*>ufunc).functions[index]
            if (<PyUFuncObject*>ufunc).data:
                stage.data = (<PyUFuncObject*>ufunc).data[index]
    elif call.name == "cast":
        source, target = call.detail
        stage.loop = find_cast_loop(source.encode(), target.encode())
    else:
        type, values = call.detail
        stage.loop = find_loop(call.name.encode(), type.encode())
        stage.data = &stage.params
        for index, value in enumerate(values):
            stage.params.values[index] = value
    if stage.loop == NULL:
        raise SystemError(f"no loop for {call}")
    stage.event = call.event
    stage.arg_count = len(call.args)
    require(stage.arg_count <= MAX_LOOP_ARGS, "a loop has too many arguments")
    for index, (slot, stride, size) in enumerate(call.args):
        stage.sizes[index] = size
        stage.slots[index] = slot
        stage.strides[index] = stride


cdef class Program:
    """Built from the planner's `Code`."""

    cdef ProgramData data
    cdef object code  # Keeps the ufuncs alive.

    def __cinit__(self, code):
        cdef Stage* stage
        self.code = code
        self.data.kernels = current
        self.data.scales = code.scales
        self.data.sizes = code.sizes
        self.data.buffers = code.buffers
        self.data.spare = code.spare
        self.data.chunk = code.chunk
        self.data.watched = code.watched
        self.data.stages.resize(len(code.stages))
        for index, described in enumerate(code.stages):
            stage = &self.data.stages[index]
            stage.loop = NULL
            stage.data = NULL
            if not hasattr(described, "steps"):
                bind_loop(stage, described)
                continue
            stage.width = described.width
            for step in described.steps:
                stage.noting_steps.push_back(make_step(step, stage.width, code.scales))
                if step.name != "note_flags":
                    stage.steps.push_back(stage.noting_steps.back())
                    for slot, scale in filter(None, (step.first, step.second)):
                        stage.accesses.push_back(StepOperand(slot, scale))
                        stage.access_sizes.push_back(int(step.type[1:]))


cdef int run_stages(
    ProgramData* program, char** slots, size_t count, char* scratch, bint stream, bint noting,
    Lookahead* lookahead,
) noexcept nogil:
    """Runs one chunk. Returns the flags of register steps that nobody was credited with."""
    cdef size_t index, arg, last = program.stages.size() - 1
    cdef Stage* stage
    cdef Chain chain
    cdef char* args[MAX_LOOP_ARGS]
    cdef intptr_t length = count
    cdef int* events = <int*>slots[program.buffers.size()]
    cdef int uncredited = 0
    for index in range(last + 1):
        stage = &program.stages[index]
        if stage.loop:
            for arg in range(stage.arg_count):
                args[arg] = slots[stage.slots[arg]]
            uncredited |= take_float_flags()  # Some of NumPy's loops would clear them.
            stage.loop(args, &length, stage.strides, stage.data)
            events[stage.event] |= take_float_flags()
            continue
        chain.steps = stage.noting_steps.data() if noting else stage.steps.data()
        chain.step_count = stage.noting_steps.size() if noting else stage.steps.size()
        chain.width = stage.width
        chain.lookahead = lookahead
        if count * stage.width < kRegisters * program.kernels.vector_bytes:
            program.kernels.run_short_chain(
                chain, slots, program.buffers.size() + 1, count, scratch + program.spare
            )
        else:
            program.kernels.run_chain(chain, slots, count, stream and index == last)
    return uncredited
