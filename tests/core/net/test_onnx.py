"""The ONNX reader, against ONNX Runtime."""

import support
from peers import SECOND_RECOGNISER, SFACE, YUNET, cv2, numpy, onnx, open_session, run_ours

SIDE = 16


class Network:
    """A graph of random weights, made one operator at a time."""

    def __init__(self, seed):
        self.random = numpy.random.default_rng(seed)
        self.nodes, self.tensors = [], []

    def constant(self, values):
        self.tensors.append(onnx.numpy_helper.from_array(values, f"w{len(self.tensors)}"))
        return self.tensors[-1].name

    def weights(self, *shape, low=-1):
        spread = numpy.prod(shape[1:]) ** -0.5
        return self.constant(self.random.uniform(low * spread, spread, shape).astype("f"))

    def add(self, operator, *inputs, **settings):
        name = f"v{len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(operator, inputs, [name], **settings))
        return name

    def convolve(self, x, n_in, n_out, kernel=3, stride=1, group=1, **settings):
        return self.add("Conv", x, self.weights(n_out, n_in // group, kernel, kernel),
                        pads=[kernel // 2] * 4, strides=[stride] * 2, group=group, **settings)

    def normalise(self, x, n):
        return self.add("BatchNormalization", x, *(self.weights(n) for _ in range(3)),
                        self.weights(n, low=0.5))

    def save(self, path, output):
        describe = onnx.helper.make_tensor_value_info
        graph = onnx.helper.make_graph(self.nodes, "test", [describe("x", 1, ["n", 3, SIDE, SIDE])],
                                       [describe(output, 1, None)], self.tensors)
        model = onnx.helper.make_model(
            graph, ir_version=7, opset_imports=[onnx.helper.make_opsetid("", 11)])
        path.write_bytes(model.SerializeToString())
        return path


def residual(net):
    """As InsightFace's IResNet."""
    x = net.add("Mul", net.add("Sub", "x", net.weights(1)), net.weights(1))
    x = net.add("PRelu", net.convolve(x, 3, 24), net.weights(24, 1, 1))
    for stride in 2, 1:
        y = net.add("PRelu", net.convolve(net.normalise(x, 24), 24, 24), net.weights(24, 1, 1))
        y = net.normalise(net.convolve(y, 24, 24, stride=stride), 24)
        x = net.add("Add", y, net.convolve(x, 24, 24, 1, stride) if stride > 1 else x)
    x = net.add("Flatten", net.add("Dropout", net.normalise(x, 24)))
    x = net.add("Gemm", x, net.weights(40, 24 * 64), net.weights(40), transB=1)
    return net.normalise(x, 40)


def mobile(net):
    """As MobileFaceNet, whose last convolution takes the whole map."""
    x = net.add("Relu", net.convolve("x", 3, 64, stride=2))
    x = net.add("LeakyRelu", net.convolve(x, 64, 64, group=64), alpha=0.2)
    x = net.add("PRelu", net.convolve(x, 64, 128, 1), net.weights(128, 1, 1))
    x = net.convolve(x, 128, 128, stride=2, group=64)
    x = net.add("Conv", x, net.weights(128, 1, 4, 4), group=128)
    x = net.add("Reshape", x, net.constant(numpy.array([-1, 128])))
    return net.add("Add", net.add("MatMul", x, net.weights(128, 32)), net.weights(32))


def squeezed(net):
    """With squeeze and excitation, and a shortcut that skips pixels."""
    x = net.add("MaxPool", net.convolve("x", 3, 20), kernel_shape=[3, 3], pads=[1] * 4)
    y = net.convolve(x, 20, 20, stride=2)
    gate = net.add("Relu", net.convolve(net.add("GlobalAveragePool", y), 20, 5, 1))
    y = net.add("Mul", y, net.add("Sigmoid", net.convolve(gate, 5, 20, 1)))
    x = net.add("Add", net.add("MaxPool", x, kernel_shape=[1, 1], strides=[2, 2]), y)
    x = net.add("AveragePool", net.add("Relu", x), kernel_shape=[2, 2], strides=[2, 2])
    return net.add("Gemm", net.add("Flatten", x), net.weights(320, 16), net.weights(16))


class Onnx(support.TestCase):
    def assert_agrees(self, path, picture):
        theirs = numpy.concatenate([one.ravel() for one in open_session(path)(picture)])
        numpy.testing.assert_allclose(run_ours(path, picture)[0], theirs, rtol=0, atol=1e-3)
        self.assertGreater(theirs.std(), 0.02)

    def assert_refused(self, path, words):
        with self.assertRaisesRegex(ValueError, words):
            run_ours(path, numpy.zeros((SIDE, SIDE, 3)))

    def test_the_real_networks_agree(self):
        group, face = cv2.imread(str(support.SOLVAY)), cv2.imread(str(support.HOPPER))
        chip = cv2.resize(face[100:340, 140:380, ::-1], (112, 112), interpolation=cv2.INTER_AREA)

        for size in (640, 384), (320, 192), (32, 96):
            self.assert_agrees(YUNET, cv2.resize(group, size, interpolation=cv2.INTER_AREA))
        self.assert_agrees(SFACE, chip)
        self.assert_agrees(SECOND_RECOGNISER, chip / 128 - 1)

    def test_the_usual_kinds_of_recogniser_agree(self):
        for seed, build in enumerate([residual, mobile, squeezed] * 3):
            with self.subTest(build.__name__, seed=seed):
                net = Network(seed)
                self.assert_agrees(net.save(self.scratch / "net.onnx", build(net)),
                                   net.random.uniform(-9, 9, (SIDE, SIDE, 3)))

    def test_what_cannot_be_run_is_named(self):
        for words, build in {
            "operator Softmax": lambda net: net.add("Softmax", residual(net)),
            "Conv, is dilated": lambda net: net.convolve("x", 3, 8, dilations=[2, 2]),
            "do not fit its input": lambda net: net.convolve("x", 4, 8),
            "nothing before it gives": lambda net: net.add("Add", mobile(net), "absent"),
            "neither a vector": lambda net: net.convolve("x", 3, 8),
            "2 inputs|nothing before": lambda net: net.add("Add", "x", "y"),
        }.items():
            with self.subTest(words):
                net = Network(0)
                self.assert_refused(net.save(self.scratch / "net.onnx", build(net)), words)

    def test_other_files_are_refused(self):
        path, whole = self.scratch / "net.onnx", SFACE.read_bytes()

        for data in b"", b"version https://git-lfs.github.com/spec/v1\n", whole[:-9], whole[:9999]:
            path.write_bytes(data)
            self.assert_refused(path, "not an ONNX file, or is damaged")

    def test_weights_must_be_in_the_file_and_be_numbers(self):
        for words, change in {
            "another file|external": lambda tensor: setattr(tensor, "data_location", 1),
            "size|fit|damaged": lambda tensor: tensor.dims.__setitem__(0, 1 << 40),
            "number": lambda tensor: setattr(tensor, "raw_data", b"\xff" * len(tensor.raw_data)),
        }.items():
            with self.subTest(words):
                net = Network(0)
                output = mobile(net)
                change(net.tensors[0])
                self.assert_refused(net.save(self.scratch / "net.onnx", output), words)


if __name__ == "__main__":
    support.main()
