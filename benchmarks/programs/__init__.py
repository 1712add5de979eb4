"""Whole programs in plain NumPy, written as people write them and not as lazytensor would like.

The idioms are what is measured, so a timed function is never tuned or tidied.
"""

from benchmarks.programs import batches, images, loops, models, science

PROGRAMS = {
    program.name: program
    for topic in (images, batches, models, science, loops)
    for program in topic.PROGRAMS
}

GROUPS = {
    "all": tuple(PROGRAMS),
    "loop-heavy": ("filter_and_nms", "token_collate", "diffuse", "eliminate", "smooth_by_element"),
    "arithmetic-heavy": (
        "layer_norm",
        "row_softmax",
        "softmax",
        "fitted_surface",
        "rotation_matrices",
        "int8_quantize",
        "ct_window_masks",
    ),
}
