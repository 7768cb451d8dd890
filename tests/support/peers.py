"""ONNX Runtime and OpenCV, as tests and benchmarks run them beside faceident: on one thread."""

import os
import subprocess
import sys
from pathlib import Path

BUILD = Path(os.environ["FACEIDENT_BUILD_DIR"])
MODELS = Path(os.environ["FACEIDENT_MODEL_DIR"])
YUNET = MODELS / "face_detection_yunet_2023mar_int8bq.onnx"
SFACE = MODELS / "face_recognition_sface_2021dec_int8bq.onnx"
SECOND_RECOGNISER = MODELS / "fr_feature.onnx"

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
sys.path.insert(0, str(BUILD / "tests/peers/packages"))

import cv2  # noqa: E402
import numpy  # noqa: E402
import onnx  # noqa: E402
import onnxruntime  # noqa: E402

cv2.setNumThreads(1)


def with_float_weights(model):
    """ONNX Runtime refuses OpenCV's files, whose blocks of weights are newer than their opset."""
    tensors = {one.name: onnx.numpy_helper.to_array(one) for one in model.graph.initializer}
    for node in [node for node in model.graph.node if node.op_type == "DequantizeLinear"]:
        settings = {one.name: one.i for one in node.attribute}
        values, *per_block = (tensors[name].astype("f") for name in node.input)
        axis = settings["axis"]
        scales, zeros = (one.repeat(settings["block_size"], axis).take(range(values.shape[axis]),
                                                                       axis) for one in per_block)
        model.graph.initializer.append(
            onnx.numpy_helper.from_array((values - zeros) * scales, node.output[0]))
        model.graph.node.remove(node)
    return model


def open_session(path):
    """Returns a function from a [height, width, 3] picture of any size to the list of outputs."""
    graph = (model := with_float_weights(onnx.load(path))).graph
    made = {one.name for one in graph.initializer} | {x for one in graph.node for x in one.output}
    read = {name for node in graph.node for name in node.input}
    name = (read - made - {""}).pop()
    del graph.input[:], graph.value_info[:]
    graph.input.append(onnx.helper.make_tensor_value_info(name, 1, [1, 3, "height", "width"]))
    for output in graph.output:
        output.type.tensor_type.ClearField("shape")

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda picture: session.run(None, {name: picture.astype("f").transpose(2, 0, 1)[None]})


def run_ours(path, picture, rounds=1):
    """Returns all of faceident's outputs in one row, and the milliseconds that a run takes."""
    height, width, _ = picture.shape
    done = subprocess.run([BUILD / "tests/core/net/run-network", path, str(width), str(height),
                           str(rounds)], input=picture.astype("f").tobytes(), capture_output=True)
    if done.returncode == 1:
        raise ValueError(done.stderr.decode())
    done.check_returncode()
    return numpy.frombuffer(done.stdout, "f"), float(done.stderr)
