"""Letterbox OpenCV's BGR frames into one reused RGB input buffer for ONNX Runtime."""

import cv2
import numpy as np
import onnx.parser
import onnxruntime
import skimage.data

import lazytensor as lt

SIDE = 640
# A stand-in for a detector: it averages each colour.
MODEL = f"""
<ir_version: 8, opset_import: ["" : 17]>
colours (float[1, 3, {SIDE}, {SIDE}] image) => (float[1, 3, 1, 1] mean) {{
    mean = GlobalAveragePool(image)
}}
"""


def to_input(frame):
    """BGR HWC uint8, no larger than the model's input, to padded RGB NCHW float32."""
    height, width, _ = frame.shape
    padded = np.pad(frame, ((0, SIDE - height), (0, SIDE - width), (0, 0)), constant_values=114)
    return np.transpose(padded[..., ::-1], (2, 0, 1))[None].astype(np.float32) / 255


def main():
    session = onnxruntime.InferenceSession(
        onnx.parser.parse_model(MODEL).SerializeToString(), providers=["CPUExecutionProvider"]
    )
    buffer = np.empty((1, 3, SIDE, SIDE), np.float32)
    for photo in (skimage.data.coffee(), skimage.data.chelsea()):
        frame = cv2.resize(cv2.cvtColor(photo, cv2.COLOR_RGB2BGR), (SIDE, 426))
        # OpenCV and ONNX Runtime want real ndarrays, which is what materialize gives.
        to_input(lt.asarray(frame)).materialize(out=buffer)
        (mean,) = session.run(None, {"image": buffer})

        np.testing.assert_array_equal(buffer, to_input(frame), strict=True)
        print(f"mean colour {mean.ravel()}, from an input equal to NumPy's")


if __name__ == "__main__":
    main()
