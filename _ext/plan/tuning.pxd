from libc.stdint cimport int64_t


# The executor's arrays have these sizes.
cdef enum:
    MAX_SOURCES = 48
    MAX_SINKS = 16
    MAX_FOLDS = 8  # That one pass reads the results of. Each adds two phases at most.
    MAX_CARRIED = 16
    MAX_OPERANDS = MAX_SOURCES + MAX_SINKS + MAX_CARRIED
    MAX_STEPS = 512
    MAX_SLOTS = 4096
    TALLY_COPIES = 2  # So that a run of one value does not wait for its own count each time.


cdef enum:
    # What to store rather than fuse.
    SMALL_BROADCAST = 1 << 14  # In elements.
    SMALL_JOIN = 64 << 10  # In bytes. Nests of these cost more to plan than to copy.
    DEEPEST_SMALL_JOIN = 4
    DEEPEST_JOIN = 12
    # What planning may cost, in the values that walks meet. Each takes about 60 ns.
    WALK_EFFORT = 20
    EFFORT_PER_PIECE = 100
    ELEMENTS_PER_EFFORT = 16
    # Threads.
    LOOP_BYTES = 32  # One element of a NumPy loop takes about as long as moving this much.
    BRIEF_BYTES = 64 << 10  # Less work than this is not worth the wait to get the GIL back.
    DIRECT_BYTES = 384 << 10  # Less work than this is not worth tiles.
    TASK_BYTES = 4 << 20
    FOLD_UNITS = 128  # Fixed, since the order of a sum must not depend on the thread count.
    # Tiles.
    LONG_RUN = 2048
    SHORT_ROW = 512
    LONG_GROUP = 1024  # The terms of one total of an outer product, if a tile is to hold them.
    SPLIT_RUN = 16 << 10  # A run this long is fetched in several places at once.
    MANY_STREAMS = 3
    COLLIDING_PITCH = 2048
    COLLIDING_ROWS = 16
    L2_WAYS = 16
    SHORT_AXIS = 8
    MOST_RAGGED = 3  # Each ragged axis doubles the number of tile shapes.
    MOST_SCRATCH = 384 << 10
    CHUNK_BYTES = 4096
    FEWEST_WIDE_BLOCKS = 2
    EXACT_IN_INT32 = 3 << 13  # How many 16-bit integers a tile may sum; it can be a quarter more.
    SUMMED_BYTES = 4 * EXACT_IN_INT32  # Far more would be exact, but gain nothing.
    # Streaming stores.
    LARGEST_CACHE = 32 << 20  # A larger one is shared with cores that are not ours.
    STREAMED_ROW = 1024
    STREAMED_RUN = 256
    DIRECT_TILE = 8 << 20  # In bytes. A copy with no buffer gains from long rows.


cdef struct Tuning:
    # The machine's caches, and the least work that pays for one more thread.
    int64_t l1, l2, l3, parallel_bytes
    int64_t costly  # In register steps: about one trip to memory and back.
    int64_t most_sources, most_steps
    int64_t most_cuts, most_seams, seams_per_piece
    int64_t least_effort  # That cutting a goal may take, however small it is.
    int64_t few_elements  # So few are worth cutting out one by one.
    int64_t least_fused  # In elements. NumPy is quicker at a smaller gather, argmax and the like.
    int64_t least_slabbed  # In bytes. A smaller source is copied whole before a write to it.
    int64_t cache_bytes  # For programs, and as much again for schedules, and for lessons.


cdef struct Counts:
    int64_t plans, walks, programs, schedules, passes


cdef Tuning tuning
cdef Counts counts
