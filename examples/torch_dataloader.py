"""A PyTorch DataLoader whose workers crop, flip and normalise each image in one pass."""

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

import lazytensor as lt

MEAN = np.array([0.485, 0.456, 0.406], np.float32).reshape(3, 1, 1)
STD = np.array([0.229, 0.224, 0.225], np.float32).reshape(3, 1, 1)


def augment(image, flip):
    crop = image[16:240, 16:240]
    planes = np.transpose(crop[:, ::-1] if flip else crop, (2, 0, 1))
    return (planes.astype(np.float32) / 255 - MEAN) / STD


class Photos(Dataset):
    def __init__(self, images, transform):
        self.images, self.transform = images, transform

    def __len__(self):
        return len(self.images)

    def __getitem__(self, index):
        return self.transform(self.images[index], flip=index % 2)


def start_worker(_):
    lt.set_num_threads(1)  # The workers fill the cores between them.


def main():
    images = np.random.default_rng(0).integers(0, 256, (32, 256, 256, 3), dtype=np.uint8)
    loader = DataLoader(
        Photos(images, lt.fuse(augment)),
        batch_size=8,
        worker_init_fn=start_worker,
        num_workers=2,
        multiprocessing_context="fork",
    )
    batches = list(loader)

    expected = np.stack([augment(image, flip=i % 2) for i, image in enumerate(images)])
    np.testing.assert_array_equal(torch.cat(batches).numpy(), expected, strict=True)
    print(f"{len(batches)} batches of {tuple(batches[0].shape)}, equal to NumPy's")


if __name__ == "__main__":
    main()
