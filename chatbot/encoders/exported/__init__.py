"""Published transformers, converted once to ONNX and from then on run offline, without torch."""
