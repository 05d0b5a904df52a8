import subprocess
import sys

import array_api_strict as xp
import numpy as np
import pytest

import truepca
from tests.exactness import SOLVERS, assert_exact, correlated, fit_with, with_singular_values
from truepca.sources.device import to_host

DATA = correlated(5000, 30) + 20


@pytest.fixture(params=["cpu", "cuda"])
def on_device(request):
    torch = pytest.importorskip("torch")
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA GPU")
    return lambda dtype: torch.tensor(DATA, device=request.param).to(getattr(torch, dtype))


@pytest.fixture(params=["strict", "torch", "torch on a GPU", "cupy", "jax"])
def move(request):
    """A function from a NumPy array to one of another library."""
    if request.param == "strict":
        return lambda values: xp.asarray(values, device=xp.Device("device1"))
    library = pytest.importorskip(request.param.split()[0])
    if request.param == "jax":
        library.config.update("jax_enable_x64", True)
        return library.numpy.asarray
    if request.param != "torch" and not library.cuda.is_available():
        pytest.skip("needs a CUDA GPU")
    if request.param == "torch on a GPU":
        return lambda values: library.tensor(values, device="cuda")
    return library.asarray


@pytest.fixture(params=["whole", "in blocks"])
def blocks(request, monkeypatch):
    if request.param == "in blocks":
        monkeypatch.setattr("truepca.sources.device._block_bytes", lambda device: 2**16)


@pytest.mark.usefixtures("blocks")
@pytest.mark.parametrize(
    ("solver", "shape"),
    [*((solver, (600, 40)) for solver in SOLVERS), ("gram", (40, 2600)), ("krylov", (40, 2600))],
)
@pytest.mark.parametrize("is_weighted", [False, True])
def test_every_solver_is_exact_and_leaves_the_data_alone(move, solver, shape, is_weighted):
    values = correlated(*shape)
    values[:, 5], values[:, 6] = values[:, 5] + 1e7, 3.3
    weights = np.arange(shape[0]) % 4 if is_weighted else None
    data = move(values.copy())
    model = fit_with(solver, data, 4, move(weights) if is_weighted else None, scale=is_weighted)
    assert_exact(model, values, weights)
    assert model.verify(data, weights).ok
    scores = model.transform(data)
    rebuilt = model.reconstruct(scores)
    assert scores.device == rebuilt.device == data.device
    expected = (values - model.mean) / model.scale @ model.components.T
    np.testing.assert_allclose(to_host(scores), expected, atol=1e-9)
    np.testing.assert_allclose(
        to_host(rebuilt), expected @ model.components * model.scale + model.mean, atol=1e-8
    )
    np.testing.assert_array_equal(to_host(data), values)


@pytest.mark.parametrize("dtype", ["float32", "uint8", "uint16", "uint64", "int64", "bool"])
def test_other_types(move, dtype):
    values = (DATA > 20 if dtype == "bool" else DATA * 5).astype(dtype)
    assert_exact(truepca.fit(move(values), 5), values)


@pytest.mark.parametrize("count", [10, 100, None])
@pytest.mark.parametrize("least", [1e-1, 1e-7])
def test_hundreds_of_columns(move, count, least):
    values = with_singular_values(900, 420, np.geomspace(1, least, 420)) + 1
    assert_exact(truepca.fit(move(values), count), values)


@pytest.mark.usefixtures("blocks")
def test_a_missing_cell_is_named_or_filled(move):
    holed = DATA.copy()
    holed[4321, 7] = np.nan
    for call in (truepca.fit, truepca.fit(DATA, 3).transform):
        with pytest.raises(ValueError, match="row 4321, column 7"):
            call(move(holed))
    model, expected = (truepca.fit(data, 3, missing="impute") for data in (move(holed), holed))
    scores = to_host(model.transform(move(holed)))
    np.testing.assert_allclose(scores, expected.transform(holed), atol=1e-7)


@pytest.mark.parametrize("missing", ["raise", "impute"])
def test_batches_may_be_empty_or_lie_by_column(move, missing):
    batches = [move(DATA[:0]), move(DATA[:1]), move(DATA[1:].T.copy()).T]
    model = truepca.fit(batches, 4, missing=missing)
    assert_exact(model, DATA)
    assert model.transform(batches[0]).shape == (0, 4)


def test_scores_stay_on_the_device():
    data = xp.asarray(DATA, dtype=xp.float32, device=xp.Device("device1"))
    model = truepca.fit(data, 3)
    scores = model.transform(data)
    for result in (scores, model.reconstruct(scores), model.transform(data[0, :])):
        assert (result.device, result.dtype) == (data.device, xp.float32)


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16", "int32"])
def test_reduced_precision_settings_do_not_break_the_contract(on_device, dtype):
    import torch

    data, before = on_device(dtype), torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("medium")
    try:
        with torch.autocast(data.device.type):
            model = truepca.fit(data, 10)
    finally:
        torch.set_float32_matmul_precision(before)
    assert_exact(model, data.cpu().double().numpy())


def test_estimator_takes_a_tensor_that_tracks_gradients(on_device):
    data = on_device("float32").requires_grad_()
    scores = truepca.PCA(3).fit_transform(data)
    assert (scores.device, scores.dtype) == (data.device, data.dtype)
    expected = truepca.PCA(3).fit_transform(DATA)
    np.testing.assert_allclose(
        scores.cpu().numpy(), expected, atol=1e-4
    )  # float32's rounding of the input


def test_weights_in_a_type_that_numpy_lacks(on_device):
    data = on_device("bfloat16")
    weights = (data[:, 0] > 20).to(data.dtype) + 0.5
    model = truepca.fit(data, 3, sample_weight=weights)
    assert_exact(model, data.cpu().double().numpy(), weights.cpu().double().numpy())


def test_analyze_takes_what_fit_takes(move):
    assert_exact(truepca.analyze(move(DATA)).fit, DATA)


def test_analyze_takes_a_tensor_that_tracks_gradients(on_device):
    data = on_device("bfloat16").requires_grad_()
    assert_exact(truepca.analyze(data).fit, data.detach().cpu().double().numpy())


def test_an_array_on_several_devices_is_refused():
    pytest.importorskip("jax")
    script = """
import jax, numpy, pytest, truepca
jax.config.update("jax_num_cpu_devices", 2)
jax.config.update("jax_enable_x64", True)
mesh = jax.sharding.Mesh(jax.devices("cpu"), "rows")
sharding = jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec("rows"))
with pytest.raises(TypeError, match="several devices"):
    truepca.fit(jax.device_put(numpy.eye(6), sharding))
"""
    subprocess.run([sys.executable, "-c", script], check=True)
