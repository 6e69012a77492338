"""Checkpoints laid out like the `soft-vote` models' files, made of torchvision's networks with random weights."""

from collections import OrderedDict

import torch
import torchvision
from torch import nn

from framewitness.models.registry import detector


def ensemble_checkpoint(record, classifier, folder, seed=0):
    torch.manual_seed(seed)
    backbone = torchvision.models.get_model(record.backbone.split("/")[-1].split(".")[0])
    width = next(getattr(backbone, classifier).parameters()).shape[1]
    setattr(backbone, classifier, nn.Identity())
    network = nn.Sequential(OrderedDict(backbone=backbone, head=nn.Sequential(nn.Dropout(), nn.Linear(width, 2))))
    torch.save({"state_dict": network.state_dict(), "meta": {"epoch": 20}}, folder / record.checkpoint.file)
    return network.eval()


def published_resnet(folder, seed=0):
    ensemble_checkpoint(detector("resnet18"), "fc", folder, seed)
    return folder / "resnet18_best.pth"
