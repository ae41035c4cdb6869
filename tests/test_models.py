from dataclasses import replace

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from recognizer.models import NETWORKS, Network
from recognizer.options import DEFAULT_MODEL
from recognizer.skeleton.layouts import NTU25, OPENPOSE18
from tests import paper


def scrambled(name, layout, people):
    """No weight keeps a starting value that would hide a mistake."""
    torch.manual_seed(0)
    network = Network(NETWORKS[name], layout, 3, 7, people)
    with torch.no_grad():
        for weight in network.parameters():
            weight += 0.05 * torch.randn_like(weight)
        for _ in range(25):
            network(torch.randn(2, people, 4, len(layout), 3))
    return network.eval()


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize(("layout", "people", "frames"), [(NTU25, 2, 13), (OPENPOSE18, 1, 1)])
@torch.no_grad()
def test_matches_the_papers_equations(name, layout, people, frames):
    network = scrambled(name, layout, people).double()
    x = torch.randn(2, people, frames, len(layout), 3).double()
    output = network(x)
    expected = paper.ee_gcn(x.permute(0, 4, 2, 3, 1), network, NETWORKS[name], layout.parents)
    found = output.logits, output.adaptive[-1].flatten(0, 1), output.gates[-1].flatten(0, 1)
    torch.testing.assert_close(found, expected)
    evidence = network.evidence(output.features, 4).mean((1, 2, 3))
    torch.testing.assert_close(evidence + network.classifier.bias[4], output.logits[:, 4])


def millions(module):
    return sum(weight.numel() for weight in module.parameters()) / 1e6


@pytest.mark.parametrize(
    ("kernels", "size"), [((1, 9), 2.661), ((5, 9), 3.186), ((1, 5, 9), 3.121), ((3, 5, 9), 3.384)]
)
def test_table_1s_sizes_which_leave_out_the_parallel_branch(kernels, size):
    network = Network(replace(NETWORKS["ee-gcn"], kernels=kernels), NTU25, 3, 60, 2)
    parallel = sum(millions(block.parallel) for block in network.blocks)
    assert round(millions(network) - parallel, 3) == size


def test_ee_gcn_has_the_published_size():
    assert round(millions(Network(NETWORKS["ee-gcn"], NTU25, 3, 60, 2)), 2) == 4.33


def test_the_default_model_is_small(runtime):
    p = runtime.description.preprocessing
    points = torch.randn(1, 1, p.frames, len(p.layout), 2)
    with FlopCounterMode(display=False) as counter:
        runtime.run(points, torch.ones(points.shape[:-1], dtype=torch.bool))
    assert 0 < counter.get_total_flops() < 0.3e9
    assert DEFAULT_MODEL.stat().st_size < 10e6
