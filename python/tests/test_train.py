"""SSIM and bilateral grids, through their drop-ins, against PyTorch's own operations in float64."""

import pytest
import torch
from torch.nn import functional

from any3d import train
from any3d.compat.drop_ins import fused_bilagrid, fused_ssim

LAYOUTS = {
    "planar": lambda images: images,
    "interleaved": lambda images: images.permute(0, 2, 3, 1).contiguous().permute(0, 3, 1, 2),
    "cropped": lambda images: functional.pad(images.permute(0, 2, 3, 1), (0, 1))[..., :-1].permute(
        0, 3, 1, 2
    ),
    "float64": lambda images: images.double(),
}


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def assert_same_function(ours, reference, *inputs, tolerance=1e-4):
    """Compares the results, and the gradients of a random projection of them, relative to the largest."""
    exact = [tensor.detach().cpu().double().requires_grad_() for tensor in inputs]
    inputs = [tensor.detach().requires_grad_() for tensor in inputs]
    got, wanted = ours(*inputs), reference(*exact)
    weights = torch.randn_like(wanted)
    for value, expected in zip(
        (got, *torch.autograd.grad(got, inputs, weights.to(got))),
        (wanted, *torch.autograd.grad(wanted, exact, weights)),
        strict=True,
    ):
        limit = tolerance * expected.abs().max().item()
        torch.testing.assert_close(value.cpu().double(), expected, rtol=0, atol=limit)


def convolved_ssim(images, targets, padding, c1=1e-4, c2=9e-4):
    bell = torch.softmax(-torch.arange(-5.0, 6.0).double().square() / 4.5, 0)
    window, targets = bell.outer(bell).expand(images.shape[1], 1, 11, 11), targets.cpu().double()
    x, y, xx, yy, xy = (
        functional.conv2d(moment, window, padding=padding, groups=images.shape[1])
        for moment in (images, targets, images**2, targets**2, images * targets)
    )
    return (2 * x * y + c1) / (x**2 + y**2 + c1) * (2 * (xy - x * y) + c2) / (xx - x**2 + yy - y**2 + c2)


def image_pair(device, shape=(2, 3, 37, 120)):
    images = torch.rand(shape, device=device)
    return images, images + 0.2 * torch.randn_like(images)


@pytest.mark.parametrize("padding", ["same", "valid"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_ssim_and_its_map_match_convolutions(device, layout, padding):
    images, targets = image_pair(device)
    images, interleaved = LAYOUTS[layout](images), LAYOUTS["interleaved"](targets)
    assert_same_function(
        lambda images: fused_ssim.fused_ssim(images, interleaved, padding),
        lambda images: convolved_ssim(images, targets, padding).mean(),
        images,
    )
    assert_same_function(
        lambda images: fused_ssim.FusedSSIMMap.apply(0.01, 0.02, images, targets, padding),
        lambda images: convolved_ssim(images, targets, padding, 0.01, 0.02),
        images,
    )


def test_ssim_of_a_photo_sized_image_matches_convolutions(device):
    images, targets = map(LAYOUTS["interleaved"], image_pair(device, (1, 3, 742, 989)))
    assert_same_function(
        lambda images: train.ssim(images, targets, "valid"),
        lambda images: convolved_ssim(images, targets, "valid").mean(),
        images,
    )


@pytest.mark.parametrize("layout", ["planar", "interleaved"])
def test_ssim_keeps_the_layout_and_copies_nothing(device, layout):
    images, targets = (LAYOUTS[layout](tensor).requires_grad_() for tensor in image_pair(device))
    similarity = train.ssim(images, targets)
    saved = similarity.grad_fn.saved_tensors
    assert [tensor.data_ptr() for tensor in saved[:2]] == [images.data_ptr(), targets.data_ptr()]
    by_image, by_target = torch.autograd.grad(similarity, (images, targets), allow_unused=True)
    assert by_image.stride() == images.stride() and by_target is None
    untracked = fused_ssim.fused_ssim(images, targets, train=False)
    assert not untracked.requires_grad and torch.equal(untracked, similarity)


def test_second_derivatives_are_refused(device):
    images, targets = image_pair(device)
    (gradient,) = torch.autograd.grad(train.ssim(images.requires_grad_(), targets), images, create_graph=True)
    with pytest.raises(RuntimeError, match="no second derivatives"):
        gradient.sum().backward()


def sampled_slice(grids, rgb, xy):
    grey = rgb @ rgb.new_tensor([[0.299], [0.587], [0.114]])
    points = 2 * torch.cat([xy.to(rgb), grey], dim=-1).view(len(rgb), 1, 1, -1, 3) - 1
    matrices = functional.grid_sample(grids, points, align_corners=True, padding_mode="border")
    matrices = matrices.movedim(1, -1).reshape(*rgb.shape, 4)
    return (matrices[..., :3] * rgb[..., None, :]).sum(-1) + matrices[..., 3]


def slice_with(grids, *arguments, **options):
    module = fused_bilagrid.BilateralGrid(0)
    del module.grids
    module.grids = grids
    return fused_bilagrid.slice(module, *arguments, **options)["rgb"]


def raster(height, width):
    return (
        torch.cartesian_prod(torch.linspace(0, 1, height), torch.linspace(0, 1, width))
        .flip(1)
        .view(height, width, 2)
    )


@pytest.mark.parametrize(
    ("shape", "indices"),
    [((3, 20, 30), [[2], [0], [2]]), ((2, 20, 30), [[1]]), ((6,), [[0], [3], [-1], [1], [1], [2]])],
)
def test_slicing_matches_grid_sample(device, shape, indices):
    grids, indices = torch.randn(4, 12, 8, 5, 6, device=device), torch.tensor(indices)
    rgb, xy = (1.4 * torch.rand(*shape, width, device=device) - 0.2 for width in (3, 2))
    assert_same_function(
        lambda grids, rgb, xy: slice_with(grids, xy, rgb, indices.to(device), compute_coords_grad=True),
        lambda grids, rgb, xy: sampled_slice(grids[indices[:, 0].expand(len(rgb))], rgb, xy),
        grids,
        rgb,
        xy,
    )


def test_slicing_without_positions_spans_the_image_or_its_patches(device):
    grids, rgb = torch.randn(2, 12, 8, 4, 5, device=device), torch.rand(2, 30, 200, 3, device=device)
    indices, offsets = torch.arange(2, device=device), torch.tensor([[7, 0], [100, 10]], device=device)
    assert_same_function(
        lambda grids, rgb: slice_with(grids, None, rgb, indices),
        lambda grids, rgb: sampled_slice(grids, rgb, raster(30, 200).expand(2, -1, -1, -1)),
        grids,
        rgb,
    )
    patches = torch.stack([raster(40, 300)[y : y + 30, x : x + 200] for x, y in offsets.tolist()])
    assert_same_function(
        lambda grids, rgb: slice_with(grids, None, rgb, indices, False, 40, 300, offsets),
        lambda grids, rgb: sampled_slice(grids, rgb, patches),
        grids,
        rgb,
    )


def test_new_grids_change_no_colour_and_have_no_variation(device):
    module = fused_bilagrid.BilateralGrid(3, grid_X=5, grid_Y=4, grid_W=2).to(device)
    rgb = torch.rand(3, 1, 6, 7, 3, device=device)
    assert module.grids.shape == (3, 12, 2, 4, 5) and list(module.state_dict()) == ["grids"]
    assert torch.equal(module(None, rgb), rgb) and module.tv_loss() == 0


def test_total_variation_matches_differences(device):
    assert_same_function(
        fused_bilagrid.total_variation_loss,
        lambda grids: sum(grids.diff(dim=axis).square().mean() for axis in (2, 3, 4)),
        torch.randn(3, 12, 8, 16, 15, device=device),
        tolerance=1e-6,
    )


@pytest.mark.parametrize("channels", [3, 1], ids=["colour", "grey"])
def test_color_correction_undoes_a_quadratic_despite_clipping(device, channels):
    image = torch.rand(1, 40, 50, channels, device=device).expand(-1, -1, -1, 3)
    reference = (1.3 * image - 0.2 * image * image.roll(1, -1) - 0.05).clamp(0, 1)
    torch.testing.assert_close(fused_bilagrid.color_correct(image, reference), reference, rtol=0, atol=1e-4)


def test_empty_input_gives_empty_output(device):
    images = torch.zeros(0, 3, 20, 20, device=device, requires_grad=True)
    similarity = train.ssim(images, images)
    assert similarity.isnan() and torch.autograd.grad(similarity, images)[0].shape == images.shape
    grids, rgb = (
        torch.ones(2, 12, 2, 2, 2, device=device).requires_grad_(),
        torch.zeros(2, 0, 4, 3, device=device),
    )
    result = train.bilateral_slice(grids, rgb)
    assert result.shape == rgb.shape and not torch.autograd.grad(result.sum(), grids)[0].any()
    assert train.total_variation(grids[:0]) == 0


def test_bad_arguments_are_named(device):
    images, grids = torch.rand(1, 3, 10, 20, device=device), train.identity_grids(2).to(device)
    rgb = images.permute(0, 2, 3, 1)
    for error, message, call in [
        (ValueError, "`padding` must be", lambda: train.ssim(images, images, "full")),
        (ValueError, "at least 11 x 11 pixels", lambda: train.ssim(images, images, "valid")),
        (ValueError, r"`images` must have the shape \(N, C, H, W\)", lambda: train.ssim(images[0], images)),
        (ValueError, "`targets` must have the shape", lambda: train.ssim(images, images.mT)),
        (TypeError, "`targets` must be a tensor", lambda: train.ssim(images, None)),
        (ValueError, "an image for each grid", lambda: train.bilateral_slice(grids, rgb)),
        (
            ValueError,
            r"`grids` must have the shape \(G, 12",
            lambda: train.bilateral_slice(grids[:1, :9], rgb),
        ),
        (ValueError, "`xy` must have the shape", lambda: train.bilateral_slice(grids[:1], rgb, rgb)),
        (ValueError, "when there is no `xy`", lambda: train.bilateral_slice(grids[:1], rgb[:, 0])),
        (
            IndexError,
            "holds 2, but there are 2",
            lambda: train.bilateral_slice(grids, rgb, None, torch.tensor([2])),
        ),
        (TypeError, "must hold integers", lambda: train.bilateral_slice(grids, rgb, None, torch.zeros(1))),
        (ValueError, r"`grids` must have the shape \(G, C", lambda: train.total_variation(images)),
    ]:
        with pytest.raises(error, match=message):
            call()
