"""What AS-GCN adds: actional links, the decoder that trains them, and the prediction head.

Clips are (N, V, T, C), and pairs of joints (N, source, target, ...).
"""

from dataclasses import replace
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import gumbel_softmax

from recognizer.models.architecture import Architecture
from recognizer.models.block import LINK_KINDS, Block
from recognizer.models.layers import Norm
from recognizer.skeleton.layout import Layout

HORIZON = 10  # frames that the head predicts
_FRAMES, _WIDTH, _DECODER_WIDTH = 50, 128, 64
_PRIOR, _VARIANCE, _TEMPERATURE = (0.95, 0.025, 0.025), 5e-4, 0.5


def _mlp(inputs: int) -> nn.Module:
    layers = nn.Linear(inputs, _WIDTH), nn.ELU(), nn.Linear(_WIDTH, _WIDTH), nn.ELU()
    return nn.Sequential(*layers, Norm(_WIDTH))


def _pairs(joints: Tensor) -> Tensor:
    return torch.cat(torch.broadcast_tensors(joints[:, :, None], joints[:, None]), -1)


def _subsampled(x: Tensor) -> Tensor:
    return x[:, :, torch.arange(_FRAMES, device=x.device) * x.shape[2] // _FRAMES]


def _others(x: Tensor) -> Tensor:
    """(source, target, 1): 0 where a joint meets itself."""
    return 1 - torch.eye(x.shape[1], device=x.device)[..., None]


class LinkInference(nn.Module):
    """Which joints drive each other in a clip. The decoder is only used to train the encoder."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.joints, self.pairs = _mlp(_FRAMES * channels), _mlp(2 * _WIDTH)
        self.joints_again, self.pairs_again = _mlp(_WIDTH), _mlp(3 * _WIDTH)
        self.kinds = nn.Linear(_WIDTH, 1 + LINK_KINDS)
        self.message = nn.Linear(_DECODER_WIDTH, LINK_KINDS * _DECODER_WIDTH)
        self.cell = nn.GRUCell(channels + _DECODER_WIDTH, _DECODER_WIDTH)
        self.step = nn.Linear(_DECODER_WIDTH, channels)

    def forward(self, x: Tensor) -> Tensor:
        """(N, kind, source, target) links."""
        return self._links(self._logits(x))

    def loss(self, x: Tensor) -> Tensor:
        """The first stage's: the likelihood of each next frame, and the links' KL to the prior."""
        logits, frames = self._logits(x), _subsampled(x)
        links, joints = self._links(logits), x.shape[1]
        state, error = x.new_zeros(len(x), joints, _DECODER_WIDTH), x.new_zeros(())
        for now, following in pairwise(frames.unbind(2)):
            sent = self.message(state).tanh().unflatten(-1, (LINK_KINDS, -1))
            received = torch.einsum("nkst,nskc->ntc", links, sent)
            inputs = torch.cat([now, received], -1).flatten(0, 1)
            state = self.cell(inputs, state.flatten(0, 1)).view(state.shape)
            error = error + (now + self.step(state) - following).square().sum()
        belief = logits.log_softmax(-1)
        divergence = belief.exp() * (belief - logits.new_tensor(_PRIOR).log()) * _others(x)
        return (error / (2 * _VARIANCE) + divergence.sum()) / (len(x) * joints)

    def _logits(self, x: Tensor) -> Tensor:
        pairs = self.pairs(_pairs(self.joints(_subsampled(x).flatten(2))))
        joints = self.joints_again((pairs * _others(x)).sum(1) / x.shape[1])
        return self.kinds(self.pairs_again(torch.cat([_pairs(joints), pairs], -1))).float()

    def _links(self, logits: Tensor) -> Tensor:
        """Sampled in training, and their probabilities afterwards, so that answers repeat."""
        chosen = gumbel_softmax(logits, _TEMPERATURE, True) if self.training else logits.softmax(-1)
        links = (chosen[..., 1:] * _others(logits)).permute(0, 3, 1, 2)
        return links / links.sum(2, keepdim=True).clamp(min=1)


class Forecast(nn.Module):
    """Five blocks sum up the backbone's features, and two join them with the last frame."""

    def __init__(self, design: Architecture, layout: Layout, channels: int) -> None:
        super().__init__()
        widths = (design.widths[-1], *[_WIDTH] * 5)
        self.summary = nn.ModuleList(
            Block(design, layout, inputs, outputs, 2 if i else 1)
            for i, (inputs, outputs) in enumerate(pairwise(widths))
        )
        design = replace(design, temporal="plain", kernels=(1,))
        self.joining = nn.ModuleList(
            Block(design, layout, _WIDTH + channels, _WIDTH, 1) for _ in range(2)
        )
        self.frames = nn.Linear(_WIDTH, HORIZON * channels)

    def forward(self, features: Tensor, last: Tensor, links: Tensor) -> Tensor:
        """(N, V, HORIZON, C): how the input will differ from its (N, V, 1, C) last frame."""
        for block in self.summary:
            features = block(features, links)[0]
        features = features.mean(2, keepdim=True)
        for block in self.joining:
            features = block(torch.cat([features, last], -1), links)[0]
        return self.frames(features[:, :, 0]).unflatten(-1, (HORIZON, -1))
