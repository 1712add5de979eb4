"""The gates that let a fused function work on ndarrays whose memory is not filled yet."""
