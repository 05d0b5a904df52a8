import array_api_strict as xp
import numpy as np
import pytest

import truepca
from tests.exactness import assert_exact, correlated

DATA = correlated(5000, 30) + 20


@pytest.fixture(params=["cpu", "cuda"])
def on_device(request):
    torch = pytest.importorskip("torch")
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA GPU")
    return lambda dtype: torch.tensor(DATA, device=request.param).to(getattr(torch, dtype))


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
