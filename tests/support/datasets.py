"""A data set for PyTorch's workers, in a module that a spawned one can import."""

import numpy as np


def augment(image):
    x = image[:, ::-1].astype(np.float32)
    x /= 255
    return x.transpose(2, 0, 1), x.max()


class Augmented:
    def __init__(self, images, transform):
        self.images, self.transform = images, transform

    def __len__(self):
        return len(self.images)

    def __getitem__(self, index):
        return self.transform(self.images[index])
