"""The planner, a module to a stage. It sees shapes, strides and dtypes, and runs nothing."""
