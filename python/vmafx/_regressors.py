"""The two kinds of model that `train` fits, and their files."""

import json
import warnings
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ._library import Error

Matrix = NDArray[np.float64]

HIDDEN_UNITS = 16
WEIGHT_DECAY = 0.1
ONNX_OPSET, ONNX_IR_VERSION = 17, 8


class Regressor(Protocol):
    def fit(self, features: Matrix, scores: Matrix) -> None: ...
    def predict(self, features: Matrix) -> Matrix: ...


def _nonzero(spread: Matrix) -> Matrix:
    """A constant feature must not divide by zero."""
    return np.where(spread > 1e-12, spread, 1.0)


def _json_file(document: dict[str, Any]) -> bytes:
    return (json.dumps(document, indent=2) + "\n").encode()


class SupportVectors:
    """A nu-SVR with an RBF kernel, on scores and features rescaled to 0..1, as VMAF's are."""

    def __init__(self, c: float, gamma: float, nu: float) -> None:
        from sklearn.svm import NuSVR

        if not (0 < c < np.inf and 0 < gamma < np.inf and 0 < nu <= 1):
            raise Error("c and gamma must be positive, and nu above 0 and at most 1", "option")
        self._parameters = {"C": float(c), "gamma": float(gamma), "nu": float(nu)}
        self._svr = NuSVR(kernel="rbf", **self._parameters)

    def fit(self, features: Matrix, scores: Matrix) -> None:
        columns = np.column_stack([scores, features])
        self._slopes = 1 / _nonzero(np.ptp(columns, axis=0))
        self._intercepts = -columns.min(axis=0) * self._slopes
        scaled = columns * self._slopes + self._intercepts
        self._svr.fit(scaled[:, 1:], scaled[:, 0])

    def predict(self, features: Matrix) -> Matrix:
        scaled = self._svr.predict(features * self._slopes[1:] + self._intercepts[1:])
        return np.asarray((scaled - self._intercepts[0]) / self._slopes[0])

    def _libsvm_text(self) -> str:
        weights, vectors = self._svr.dual_coef_[0].tolist(), self._svr.support_vectors_.tolist()
        lines = ["svm_type nu_svr", "kernel_type rbf", f"gamma {self._parameters['gamma']!r}"]
        lines += ["nr_class 2", f"total_sv {len(vectors)}"]
        lines += [f"rho {-float(self._svr.intercept_[0])!r}", "SV"]
        for weight, vector in zip(weights, vectors, strict=True):
            lines.append(f"{weight!r} " + "".join(f"{i}:{x!r} " for i, x in enumerate(vector, 1)))
        return "\n".join(lines) + "\n"

    def model_file(self, keys: Sequence[str]) -> bytes:
        model = {
            "model_type": "LIBSVMNUSVR",
            "norm_type": "linear_rescale",
            "feature_names": list(keys),
            "slopes": self._slopes.tolist(),
            "intercepts": self._intercepts.tolist(),
            "model": self._libsvm_text(),
        }
        return _json_file({"param_dict": self._parameters, "model_dict": model})


class Network:
    """One hidden layer on standardised features. A fixed seed makes the fit repeatable."""

    def __init__(self) -> None:
        from sklearn.neural_network import MLPRegressor

        try:
            import onnx  # noqa: F401 (fails before the videos are scored)
        except ImportError:
            raise Error("writing ONNX needs an extra: pip install 'vmafx[onnx]'") from None
        self._network = MLPRegressor(
            hidden_layer_sizes=(HIDDEN_UNITS,),
            activation="tanh",
            solver="lbfgs",
            alpha=WEIGHT_DECAY,
            max_iter=1000,
            random_state=0,
        )

    def fit(self, features: Matrix, scores: Matrix) -> None:
        from sklearn.exceptions import ConvergenceWarning

        columns = np.column_stack([scores, features])
        self._mean, self._std = columns.mean(axis=0), _nonzero(columns.std(axis=0))
        scaled = (columns - self._mean) / self._std
        with warnings.catch_warnings():  # cross-validation tells how good the fit is
            warnings.simplefilter("ignore", ConvergenceWarning)
            self._network.fit(scaled[:, 1:], scaled[:, 0])

    def predict(self, features: Matrix) -> Matrix:
        scaled = self._network.predict((features - self._mean[1:]) / self._std[1:])
        return np.asarray(scaled * self._std[0] + self._mean[0])

    def model_file(self) -> bytes:
        from onnx import TensorProto, helper, numpy_helper

        weights, biases = self._network.coefs_, self._network.intercepts_
        constants = {
            "weights1": weights[0],
            "biases1": biases[0],
            "weights2": weights[1] * self._std[0],
            "biases2": biases[1] * self._std[0] + self._mean[0],
        }
        graph = helper.make_graph(
            [
                helper.make_node("Gemm", ["features", "weights1", "biases1"], ["sums"]),
                helper.make_node("Tanh", ["sums"], ["hidden"]),
                helper.make_node("Gemm", ["hidden", "weights2", "biases2"], ["score"]),
            ],
            "quality",
            [helper.make_tensor_value_info("features", TensorProto.FLOAT, [1, len(weights[0])])],
            [helper.make_tensor_value_info("score", TensorProto.FLOAT, [1, 1])],
            [numpy_helper.from_array(x.astype(np.float32), name) for name, x in constants.items()],
        )
        opsets = [helper.make_opsetid("", ONNX_OPSET)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=ONNX_IR_VERSION)
        return bytes(model.SerializeToString())

    def sidecar(self, name: str, features: Sequence[str]) -> bytes:
        return _json_file(
            {
                "name": name,
                "feature_order": list(features),
                "feature_mean": self._mean[1:].tolist(),
                "feature_std": self._std[1:].tolist(),
            }
        )
