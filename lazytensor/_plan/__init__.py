"""The planner: pure functions from a graph's shapes, strides and dtypes to passes over memory."""
