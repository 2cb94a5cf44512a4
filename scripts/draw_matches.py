"""Draws which region of an object DeVLMatch matches with which part, and the states that its channels match."""

import argparse
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image, ImageDraw
from skimage import data

from sense_ros.inference.overlay import draw_overlay
from sense_ros.inference.windows import to_pixels, working_shape
from sense_ros.models.devlmatch.matching import match, similarities
from sense_ros.models.loading import load_model
from sense_ros.models.text import PROMPTED
from sense_ros.queries import parse_queries
from sense_ros.training.devlmatch.language import Language
from sense_ros.training.lexicon import Lexicon
from sense_ros.training.recipe import Recipe

PHOTOS = {"cat": data.chelsea, "motorcycle": lambda: data.stereo_motorcycle()[0], "cup": data.coffee}
REGIONS = 5
CAPTION = 22


@torch.no_grad()
def draw(model, language: Language, name: str, photo: np.ndarray) -> np.ndarray:
    patch = model.encoder.patch
    head, size, row = (
        model.head,
        working_shape(*photo.shape[:2], 352, 0, patch),
        torch.tensor([language.classes.index(name)]),
    )
    pixels = to_pixels(torch.tensor(photo), size)
    scene = head.see(pixels, model.encoder(pixels), pixels[:, :1])
    inside = sum(head.token_logits(scene, model.text([name])[None, :, PROMPTED]))[0, 0] > 0
    tokens = head.embeddings(scene)[0, inside]
    # k-means groups the object's tokens into regions, whose means are the spatial nodes.
    centres = tokens[torch.linspace(0, len(tokens) - 1, REGIONS).long()]
    for _ in range(20):
        members = F.one_hot(torch.cdist(tokens, centres).argmin(1), REGIONS).float().T
        centres = members @ tokens / members.sum(1, keepdim=True).clamp(min=1)
    nodes = {"parts": head.nodes.spatial(centres), "states": head.nodes.of_channels(tokens.mean(0))}
    words = {}
    for kind, own in nodes.items():
        matched = match(similarities(own[None], language.graph(kind, model.text)), row, balanced=True)[0]
        words[kind] = [language.words[kind][row][index] for index in matched]
    parts = list(dict.fromkeys(words["parts"]))
    label = torch.full(inside.shape, 255)
    label[inside] = torch.tensor([parts.index(part) for part in words["parts"]])[members.argmax(0)]
    label = label.view(size[0] // patch, -1).byte().numpy().repeat(patch, 0).repeat(patch, 1)
    image = pixels[0].permute(1, 2, 0).mul(255).byte().contiguous().numpy()
    vocabulary = parse_queries([f"{name} {part}" for part in parts])
    overlay = draw_overlay(image, label, vocabulary)
    picture = Image.fromarray(np.pad(overlay, ((0, CAPTION), (0, 4), (0, 0)), constant_values=255))
    ImageDraw.Draw(picture).text((4, size[0] + 3), "states: " + ", ".join(words["states"]), "black", font_size=14)
    return np.array(picture)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, default=Path("config/train_devlmatch.yaml"), help="A zegclip recipe.")
    parser.add_argument("--weights", default="default")
    parser.add_argument("-o", "--output", type=Path, default=Path("docs/images/matches.jpg"))
    arguments = parser.parse_args()
    model, lexicon = load_model(arguments.weights, "devlmatch"), Lexicon.shipped()
    recipe = Recipe.read(arguments.config)
    language = Language(recipe, {name for name in lexicon.concepts if not lexicon.is_surface(name)}, lexicon)
    pictures = [draw(model, language, name, photo()) for name, photo in PHOTOS.items()]
    Image.fromarray(np.hstack(pictures)).save(arguments.output, quality=85)
