from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file

from sense_ros import SenseError
from sense_ros.inference.windows import to_pixels
from sense_ros.models.backbone import BACKBONES, PIXEL_STATISTICS
from sense_ros.models.checkpoint import load_head, read_tensors, save_head
from sense_ros.models.clipseg import import_clipseg
from sense_ros.models.heads import build_head
from sense_ros.models.loading import load_model, new_model, shipped_head
from sense_ros.models.sense.config import SenseConfig
from sense_ros.models.sense.head import SenseHead
from sense_ros.models.sense.sdaf import Sdaf
from sense_ros.models.sense.sief import Sief, warp_right
from sense_ros.models.text import PLAIN, PROMPTED
from sense_ros.models.vision import Features, VitEncoder
from sense_ros.training.recipe import Recipe

SHIPPED = shipped_head("sense")
CONFIG = Path(__file__).parents[1] / "config"


@pytest.fixture(autouse=True)
def seeded_and_without_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def random_scene(head, rows=3, columns=4):
    backbone = BACKBONES[head.config.backbone]
    taps = [torch.randn(2, 1 + rows * columns, width) for width in backbone.tap_widths]
    pixels, disparity = torch.rand(2, 3, 16 * rows, 16 * columns), 20 * torch.rand(2, 1, 16 * rows, 16 * columns)
    features = Features(*taps, torch.randn(2, rows * columns, backbone.embedding_width))
    return head.see(pixels, head.fuse(features, [tap.flip(0) for tap in taps], disparity), disparity)


def random_text(*shape):
    return torch.nn.functional.normalize(torch.randn(*shape), dim=-1)


def test_the_papers_config_has_the_papers_size():
    paper = Recipe.read(CONFIG / "train_paper.yaml").model
    assert paper == SenseConfig()
    whole, bare = (
        sum(p.numel() for p in SenseHead(c).parameters()) / 1e6 for c in (paper, SenseConfig(sdaf_scales=()))
    )
    assert round(bare, 2) == 2.01
    assert whole == pytest.approx(3.12, rel=0.1)


@pytest.mark.parametrize("scales", [(16,), (1,), (16, 1), (16, 4, 1)])
def test_folded_sdaf_equals_the_plain_one(scales):
    sdaf = Sdaf(SenseConfig(sdaf_scales=scales))
    tokens, disparity = torch.randn(2, 3, 6, 64), 150 * torch.rand(2, 1, 32, 48)
    plain = torch.cat([sdaf.plain(disparity, None, own, 2) for own in tokens.unbind(1)], 1)
    torch.testing.assert_close(sdaf(sdaf.fold(disparity, None), tokens, 2), plain)


def test_the_shipped_sdaf_folds_too():
    sdaf = load_head(SHIPPED).sdaf
    tokens, disparity = torch.randn(1, 6, sdaf.up.in_channels), 40 * torch.rand(1, 1, 32, 48)
    detail = torch.randn(1, sdaf.detail_gate.in_channels, 8, 12)
    folded = sdaf(sdaf.fold(disparity, detail), tokens[:, None], 2)
    torch.testing.assert_close(folded, sdaf.plain(disparity, detail, tokens, 2), atol=1e-4, rtol=1e-4)


def test_sief_is_a_softmax_over_the_views():
    sief, (left, right) = Sief(32, 16), torch.randn(2, 1, 5, 32)
    both = sief.expand(sief.squeeze(torch.cat([left, right], -1)).relu()).sigmoid()
    weights = torch.stack(both.chunk(2, -1)).softmax(0)
    torch.testing.assert_close(sief(left, right), weights[0] * left + weights[1] * right)


def test_the_warp_fetches_the_match_and_keeps_the_left_where_there_is_none():
    left, right = -torch.arange(9.0).view(1, 9, 1), torch.arange(9.0).view(1, 9, 1)
    # Out of the frame, fine, unknown, fine, hidden by the nearer thing to its right, and that thing.
    disparity = torch.tensor([16.0, 16, 0, 16, 16, 48, 48, 48]).repeat_interleave(16).expand(1, 1, 16, -1)
    assert warp_right(left, right, disparity, 16).flatten().tolist() == [0, -1, 1, -3, 3, -5, 3, 4, 5]


@pytest.mark.parametrize(
    "ablation",
    [
        {},
        {"fusion": "concat"},
        {"sf": 2},
        {"sdaf_scales": ()},
        {"backbone": "resnet50"},
        {"warp": True},
        {"prior": True},
    ],
    ids=str,
)
def test_each_ablation_runs_and_survives_a_checkpoint(tmp_path, ablation):
    config = SenseConfig(**ablation)
    width = BACKBONES[config.backbone].embedding_width
    save_head(
        path := tmp_path / "head.safetensors", head := build_head(config, random_text(9, width)).eval(), torch.float32
    )
    loaded, text = load_head(path), random_text(1, 3, 2, width)
    answers = []
    for one in (head, loaded):
        torch.manual_seed(1)
        answers.append(one(random_scene(one), text))
    assert loaded.config == config
    assert answers[0].shape == (2, 3, 48, 64)
    torch.testing.assert_close(*answers)


def test_an_untrained_head_gives_the_prior():
    head, text = build_head(SenseConfig(prior=True), random_text(9, 512)).eval(), random_text(1, 3, 2, 512)
    scene = random_scene(head)
    prior = head.glance(scene, text[:, :, PROMPTED])[0].unflatten(2, (3, 4))
    torch.testing.assert_close(
        head(scene, text), torch.nn.functional.interpolate(prior, scale_factor=16, mode="bilinear")
    )


def test_a_querys_answer_does_not_depend_on_the_others():
    head, text = load_head(SHIPPED), random_text(1, 4, 2, 512)
    scene = random_scene(head)
    torch.testing.assert_close(head(scene, text)[:, 2:3], head(scene, text[:, 2:3]), atol=1e-3, rtol=1e-3)


def test_bad_checkpoints_are_refused(tmp_path):
    tensors, metadata = read_tensors(SHIPPED)
    torch.save(tensors, tmp_path / "pickle")
    save_file(tensors, tmp_path / "newer", {**metadata, "format_version": "99"})
    save_file(dict(list(tensors.items())[1:]), tmp_path / "partial", metadata)
    for name, cause in (
        ("pickle", "pickles"),
        ("newer", "version 99"),
        ("partial", "Missing key"),
        ("absent", "not exist"),
    ):
        with pytest.raises(SenseError, match=cause):
            load_model(str(tmp_path / name))


@pytest.mark.parametrize("model", ["sense", "devlmatch"])
def test_the_shipped_heads_are_small(model):
    assert shipped_head(model).stat().st_size < 8_000_000


def test_short_context_text_equals_open_clips(motorcycle):
    model, clip = load_model("prior"), BACKBONES["vit-b16"].load()
    clip.attn_mask = torch.full((77, 77), -torch.inf).triu(1)
    phrases = ["car", "a parked red motorcycle in a garage"]
    torch.testing.assert_close(
        model.text(phrases)[:, PLAIN], clip.encode_text(model.text.tokenizer(phrases)), atol=1e-4, rtol=1e-4
    )


def test_the_real_resnet_finds_the_motorcycle(motorcycle):
    model = new_model(SenseConfig(backbone="resnet50"))
    features = model.encoder(to_pixels(torch.tensor(motorcycle[0]), (224, 320)))
    assert [tap.shape for tap in features[:3]] == [(1, 281, width) for width in BACKBONES["resnet50"].tap_widths]
    centre = features.dense[0].view(14, 20, -1)[7, 10]
    assert (model.text(["dog", "motorcycle", "floor"])[:, PROMPTED] @ centre).argmax() == 1


@pytest.mark.parametrize("refined", [True, False])
def test_imported_clipseg_gives_transformers_logits(tmp_path, motorcycle, refined):
    pytest.importorskip("transformers")
    from transformers import CLIPSegConfig, CLIPSegForImageSegmentation

    config = CLIPSegConfig(
        vision_config={"patch_size": 16, "num_hidden_layers": 10},
        text_config={"num_hidden_layers": 1},
        use_complex_transposed_convolution=refined,
    )
    theirs = CLIPSegForImageSegmentation(config).eval()
    for parameter in theirs.decoder.parameters():
        parameter.add_(0.05 * torch.randn_like(parameter))
    config.save_pretrained(tmp_path)
    save_file(
        {name: tensor for name, tensor in theirs.state_dict().items() if name.startswith("decoder")},
        tmp_path / "model.safetensors",
    )
    # Their encoder gets the real CLIP's weights, so that the whole way from pixels is compared.
    visual, vision = BACKBONES["vit-b16"].load().visual, theirs.clip.vision_model
    embeddings = vision.embeddings
    embeddings.class_embedding, embeddings.patch_embedding = visual.class_embedding, visual.conv1
    embeddings.position_embedding.weight, vision.pre_layrnorm = visual.positional_embedding, visual.ln_pre
    for layer, block in zip(vision.encoder.layers, visual.transformer.resblocks, strict=False):
        layer.layer_norm1, layer.layer_norm2, layer.self_attn.out_proj = block.ln_1, block.ln_2, block.attn.out_proj
        layer.mlp.fc1, layer.mlp.fc2 = block.mlp.c_fc, block.mlp.c_proj
        for name, weight, bias in zip(
            "qkv", block.attn.in_proj_weight.chunk(3), block.attn.in_proj_bias.chunk(3), strict=True
        ):
            getattr(layer.self_attn, f"{name}_proj").load_state_dict({"weight": weight, "bias": bias})

    head, text = import_clipseg(tmp_path, None), torch.randn(1, 1, 2, 512)
    encoder = VitEncoder(visual, 16, PIXEL_STATISTICS[head.config.normalisation], head.config.blocks, dense=False)
    pixels = to_pixels(torch.tensor(motorcycle[0]), (352, 352))
    ours = head(head.see(pixels, encoder(pixels), pixels[:, :1]), text)
    wanted = theirs(pixel_values=encoder.normalised(pixels), conditional_embeddings=text[0, :, PLAIN]).logits
    torch.testing.assert_close(ours.squeeze(), wanted.squeeze(), atol=1e-3, rtol=1e-3)

    mixed = load_model(str(tmp_path)).head
    assert mixed.config.prior and mixed.config.refine_disparity
