import pytest
from onnx import AttributeProto, helper
from onnx.parser import parse_model

import symshape
from infer_rules import DType
from tests.rules.fused.cases import filled, maybe, one_of, sizes
from tests.rules.fused.decoders import GPT, T5, WHISPER, WORDS, subgraphs
from tests.rules.harness import calls_the_runtime, checks, ones, refuses
from tests.rules.onnx_oracles import array, arrays_like, gives, in_child, node_of

GREEDY, SAMPLING, BEAM, WHISPER_BEAM = (
    f"com.microsoft.{name}"
    for name in ("GreedySearch", "Sampling", "BeamSearch", "WhisperBeamSearch")
)
DECLARED = [[["b", "s", WORDS], DType.FLOAT32]]
SETTINGS = dict(eos_token_id=0, pad_token_id=0, decoder_start_token_id=1, decoder=DECLARED)


@checks("com.microsoft.NGramRepeatBlock")
def test_ngram_repeat_block(draw, op):
    batch, length, words = sizes(draw, 3)
    ids = filled(0, batch, length, dtype="int64")
    return dict(input_ids=ids, scores=ones(batch, words + 1), ngram_size=2)


def searching(name, result_count):
    """An oracle that gives the op real subgraphs."""

    def oracle(decoder, **arguments):
        node = node_of(name, arguments | dict(result_count=result_count), (1,))
        for key, graph in subgraphs(arguments.get("model_type", GPT)).items():
            node[4].append((key, graph, AttributeProto.GRAPH))
        return arrays_like(in_child("as_it_is", node))

    return calls_the_runtime(oracle)


def search(draw, *features):
    batch, prompt, room = sizes(draw, 3, least=1)
    ids = ones(batch, *features, prompt) if features else filled(1, batch, prompt)
    return SETTINGS | dict(
        input_ids=ids,
        max_length=prompt + room,
        min_length=filled(1, 1),
        repetition_penalty=maybe(draw, ones(1)),
        vocab_mask=maybe(draw, filled(1, WORDS)),
        prefix_vocab_mask=maybe(draw, filled(1, batch, WORDS)),
        attention_mask=maybe(draw, filled(1, *ids.shape)),
    )


def beams(draw):
    count = one_of(draw, 1, 2)
    returned = one_of(draw, 1, count)
    return dict(num_beams=count, num_return_sequences=returned, length_penalty=ones(1))


def is_senseless(arguments):
    """A near miss may name another kind of model, or a token that the subgraphs do not have.

    It may also empty a prompt or the penalty. The kernel then reads out of bounds, or crashes.
    """
    read = "input_ids", "decoder_input_ids", "repetition_penalty"
    if any(not arguments[name].size for name in read if name in arguments):
        return True
    kinds = {2: (GPT, T5), 3: (WHISPER,)}[arguments["input_ids"].ndim]
    tokens = [arguments[name] for name in ("eos_token_id", "pad_token_id")]
    return arguments.get("model_type", GPT) not in kinds or min(tokens) < 0


@checks(GREEDY, oracle=searching(GREEDY, 1), excused=is_senseless)
def test_greedy_search(draw, op):
    return search(draw)


@checks(SAMPLING, oracle=searching(SAMPLING, 1), excused=is_senseless)
def test_sampling(draw, op):
    arguments = search(draw)
    return arguments | dict(
        presence_mask=maybe(draw, filled(0, len(arguments["input_ids"]), WORDS))
    )


@checks(BEAM, oracle=searching(BEAM, 3), excused=is_senseless)
def test_beam_search(draw, op):
    return search(draw) | beams(draw) | dict(model_type=one_of(draw, GPT, T5))


@checks(WHISPER_BEAM, oracle=searching(WHISPER_BEAM, 3), excused=is_senseless)
def test_whisper_beam_search(draw, op):
    arguments = search(draw, 4) | beams(draw)
    forced = filled(1, len(arguments["input_ids"]), one_of(draw, 1, 2))
    return arguments | dict(decoder_input_ids=maybe(draw, forced), model_type=WHISPER)


SEARCH = dict(SETTINGS, input_ids=filled(1, 2, 3))
BEAMS = dict(SEARCH, num_beams=128, num_return_sequences=2, max_length=4096)


@pytest.mark.parametrize("name", [GREEDY, SAMPLING])
def test_longest_greedy_search(name):
    refuses(name, dict(SEARCH, max_length=16_384), max_length=16_385)


@pytest.mark.parametrize("change", [dict(max_length=4097), dict(num_beams=129)], ids=str)
def test_largest_beam_search(change):
    refuses(BEAM, BEAMS, **change)


def test_results_that_only_a_gpu_gives():
    gives(SAMPLING, dict(SEARCH, max_length=9), [array("int32[2, 9]"), array("float32[2, 5]")])
    heads = dict(input_ids=ones(2, 4, 6), cross_qk_layer_head=filled(0, 7, 2), max_length=9)
    shapes = "2, 2", "8, 2, 128, 5", "2, 2, 7, 8, 3", "2"
    scores = [array(f"float32[{shape}]") for shape in shapes]
    gives(WHISPER_BEAM, BEAMS | heads, [array("int32[2, 2, 9]"), *scores])


def test_each_search_in_a_file_has_the_vocabulary_of_its_own_decoder():
    model = parse_model("""
    <ir_version: 9, opset_import: ["": 18, "com.microsoft": 1]>
    g (int32[n, 3] ids, int32[1] most, int32[1] k) => (float[] a, float[] b) {
        s, t, a = com.microsoft.BeamSearch <eos_token_id=0, pad_token_id=0> (ids, most, "", k, k)
        u, v, b = com.microsoft.BeamSearch <eos_token_id=0, pad_token_id=0> (ids, most, "", k, k)
    }""")
    for node, words in zip(model.graph.node, (WORDS, 9), strict=True):
        node.attribute.append(helper.make_attribute("decoder", subgraphs(GPT)["decoder"]))
        node.attribute[-1].g.output[0].type.tensor_type.shape.dim[2].dim_value = words
    outputs = symshape.infer(model).to_dict()["outputs"]
    assert [y["shape"] for y in outputs.values()] == [["most_0 - 3", "n", "k_0", w] for w in (5, 9)]
