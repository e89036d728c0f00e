"""Make an ONNX graph smaller and quicker, with 8-bit matrices and 16-bit tables.

ONNX Runtime's `quantize_dynamic` gives a layer's whole input one scale. A few of mpnet's activations are so large
that this leaves a cosine of 0.88 with the original. `MatMulNBits` scales each block of a row, and leaves 0.999.
"""

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

BLOCK = 128
ZERO_POINT, LARGEST_STEP = 128, 127
INT8_ARITHMETIC = 4  # As an `accuracy_level`.
RUNTIME_DOMAIN = "com.microsoft"

Rewritten = tuple[list[NodeProto], list[TensorProto]]


def _blockwise_product(node: NodeProto, matrix: np.ndarray) -> Rewritten:
    inputs, outputs = matrix.shape
    blocks = np.pad(matrix.T, [(0, 0), (0, -inputs % BLOCK)]).reshape(outputs, -1, BLOCK)
    scales = np.maximum(np.abs(blocks).max(axis=2, keepdims=True) / LARGEST_STEP, np.finfo(np.float32).tiny)
    steps = (np.rint(blocks / scales) + ZERO_POINT).astype(np.uint8)
    (activations, _), (result,) = node.input, node.output
    tensors = [
        numpy_helper.from_array(steps, f"{result}.steps"),
        numpy_helper.from_array(scales.ravel(), f"{result}.scales"),
    ]
    product = helper.make_node(
        "MatMulNBits",
        [activations, *(tensor.name for tensor in tensors)],
        [result],
        domain=RUNTIME_DOMAIN,
        K=inputs,
        N=outputs,
        bits=8,
        block_size=BLOCK,
        accuracy_level=INT8_ARITHMETIC,
    )
    return [product], tensors


def _half_precision_lookup(node: NodeProto, table: np.ndarray) -> Rewritten:
    (_, ids), (result,) = node.input, node.output
    halved, rows = numpy_helper.from_array(table.astype(np.float16), f"{result}.table"), f"{result}.rows"
    lookup = helper.make_node("Gather", [halved.name, ids], [rows])
    lookup.attribute.extend(node.attribute)
    return [lookup, helper.make_node("Cast", [rows], [result], to=TensorProto.FLOAT)], [halved]


def quantize(model: ModelProto) -> None:
    graph = model.graph
    matrices = {t.name: t for t in graph.initializer if len(t.dims) == 2 and t.data_type == TensorProto.FLOAT}

    def rewritten(node: NodeProto) -> Rewritten:
        if node.op_type in ("MatMul", "Gather"):
            left, right = node.input
            if node.op_type == "MatMul" and right in matrices:
                return _blockwise_product(node, numpy_helper.to_array(matrices[right]))
            if node.op_type == "Gather" and left in matrices:
                return _half_precision_lookup(node, numpy_helper.to_array(matrices[left]))
        return [node], []

    parts = list(map(rewritten, graph.node))
    nodes = [node for new_nodes, _ in parts for node in new_nodes]
    used = {name for node in nodes for name in node.input}
    tensors = [tensor for tensor in graph.initializer if tensor.name not in matrices or tensor.name in used]
    tensors += [tensor for _, new_tensors in parts for tensor in new_tensors]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, tensors))
    if all(opset.domain != RUNTIME_DOMAIN for opset in model.opset_import):
        model.opset_import.append(helper.make_opsetid(RUNTIME_DOMAIN, 1))
