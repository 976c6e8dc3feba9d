"""What the vision-language stream needs to answer in words."""

import torch
from torch import Tensor, nn

from zeta_ros.learning.model.architecture import Architecture
from zeta_ros.learning.model.vocabulary import MARKS, TOKENS


class LanguageHead(nn.Module):
    """The added tokens are numbered after those of instructions.

    A backbone answers in its own words and in the added tokens. Hashed words may collide, so
    without a backbone the added tokens are all that can be said.
    """

    def __init__(self, sizes: Architecture, words: nn.Embedding) -> None:
        super().__init__()
        count, width = len(MARKS if sizes.has_backbone else TOKENS), sizes.language.width
        self.added_in = nn.Embedding(count, width)
        self.added_out = nn.Linear(width, count, bias=False)
        self.words_out = nn.Parameter(words.weight.detach().clone()) if sizes.has_backbone else None
        self._first_added = sizes.vocabulary
        with torch.no_grad():
            self.added_in.weight.mul_(words.weight.std())
            self.added_out.weight.zero_()

    def embed(self, tokens: Tensor, words: nn.Embedding) -> Tensor:
        added = tokens >= self._first_added
        ours = self.added_in((tokens - self._first_added) * added)
        return torch.where(added[..., None], ours, words(tokens * ~added))

    def forward(self, x: Tensor, tokens: Tensor) -> Tensor:
        """The cross entropy of each token, given the features of the one before it."""
        logits = self.added_out(x)
        if self.words_out is None:
            tokens = tokens - self._first_added
        else:
            logits = torch.cat((x @ self.words_out.T, logits), -1)
        return nn.functional.cross_entropy(logits.float(), tokens, reduction="none")
