"""A sentence as the weighted mean of its tokens' vectors."""

import numpy as np

from chatbot.encoders.base import TokenEncoder


class AverageEncoder(TokenEncoder):
    def pool(self, ids: np.ndarray) -> np.ndarray:
        rows = self.embed(ids)
        if (weight := self.model.arrays.get("weight")) is not None:
            rows *= weight[ids][..., None]
        return rows.sum(axis=0)
