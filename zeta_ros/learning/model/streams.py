"""The transformer that both streams are made of. It has Llama's form, to take its weights."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from zeta_ros.learning.model.architecture import Attention, Stream
from zeta_ros.learning.model.packing import Packing

# One layer's keys and values: batch, head, token, channel.
Memory = tuple[Tensor, Tensor]


class Look(nn.Module):
    """Attention itself. It is a module so that a hook can see what it is given."""

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        return functional.scaled_dot_product_attention(queries, keys, values, mask, enable_gqa=True)


class Layer(nn.Module):
    """With a packing, `x` holds the distinct tokens alone."""

    def __init__(self, attention: Attention, stream: Stream) -> None:
        super().__init__()
        self.heads = (attention.heads, attention.key_heads, attention.key_heads)
        width, head = stream.width, attention.head_width
        self.attention_norm = nn.RMSNorm(width, attention.norm_epsilon)
        self.qkv = nn.Linear(width, sum(self.heads) * head, bias=False)
        self.look = Look()
        self.out = nn.Linear(attention.heads * head, width, bias=False)
        self.mlp_norm = nn.RMSNorm(width, attention.norm_epsilon)
        self.gate_up = nn.Linear(width, 2 * stream.mlp_width, bias=False)
        self.down = nn.Linear(stream.mlp_width, width, bias=False)

    def project(
        self, x: Tensor, cos: Tensor, sin: Tensor, packing: Packing | None
    ) -> tuple[Tensor, Memory]:
        heads = self.qkv(self.attention_norm(x)).unflatten(-1, (sum(self.heads), -1))
        placed, values = heads.split((sum(self.heads[:2]), self.heads[2]), -2)
        turned = (placed * cos + placed.roll(placed.shape[-1] // 2, -1) * sin).to(values.dtype)
        if packing:
            turned, values = packing.unpack(turned), packing.unpack(values)
        queries, keys = turned.split(self.heads[:2], 2)
        return queries.transpose(1, 2), (keys.transpose(1, 2), values.transpose(1, 2))

    def attend(
        self, x: Tensor, queries: Tensor, memory: Memory, mask: Tensor, packing: Packing | None
    ) -> Tensor:
        seen = self.look(queries, *memory, mask).transpose(1, 2).flatten(2)
        x = x + self.out(packing.pack(seen) if packing else seen)
        gate, up = self.gate_up(self.mlp_norm(x)).chunk(2, -1)
        return x + self.down(functional.silu(gate) * up)


class Transformer(nn.Module):
    """`positions` is batch x token. `mask` is batch x 1 x token x key, true where one may look."""

    def __init__(self, attention: Attention, stream: Stream) -> None:
        super().__init__()
        self.attention = attention
        self.layers = nn.ModuleList(Layer(attention, stream) for _ in range(attention.layers))
        self.norm = nn.RMSNorm(stream.width, attention.norm_epsilon)

    def forward(
        self,
        x: Tensor,
        positions: Tensor,
        mask: Tensor,
        context: Sequence[Memory] = (),
        packing: Packing | None = None,
    ) -> Tensor:
        """With a context, each layer attends to the other stream's layer, and then to its own."""
        if packing:
            x, positions = packing.pack(x), packing.pack(positions)
        rotation = self._rotation(positions)
        for index, layer in enumerate(self._layers()):
            queries, (keys, values) = layer.project(x, *rotation, packing)
            if context:
                keys = torch.cat((context[index][0], keys), 2)
                values = torch.cat((context[index][1], values), 2)
            x = layer.attend(x, queries, (keys, values), mask, packing)
        return packing.unpack(self.norm(x)) if packing else self.norm(x)

    def remember(
        self, x: Tensor, positions: Tensor, mask: Tensor, packing: Packing | None = None
    ) -> list[Memory]:
        """Only what another stream attends to, which spares most of the last layer."""
        if packing:
            x, positions = packing.pack(x), packing.pack(positions)
        rotation, memories = self._rotation(positions), []
        for layer in self._layers():
            queries, memory = layer.project(x, *rotation, packing)
            memories.append(memory)
            if len(memories) < len(self.layers):
                x = layer.attend(x, queries, memory, mask, packing)
        return memories

    def _layers(self) -> list[Layer]:
        return [layer for layer in self.layers if isinstance(layer, Layer)]

    def _rotation(self, positions: Tensor) -> tuple[Tensor, Tensor]:
        width = self.attention.head_width
        shares = torch.arange(0, width, 2, device=positions.device) / width
        angles = positions[..., None, None] / self.attention.rope_base**shares
        cos, sin = angles.cos(), angles.sin()
        return torch.cat((cos, cos), -1), torch.cat((-sin, sin), -1)
