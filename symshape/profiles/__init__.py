"""TensorRT's optimisation profiles: checking one against a contract, and proposing one."""
