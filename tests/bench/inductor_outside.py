"""Programs for inductor.py that we didn't write: one step of a small model with random weights, in its library's code.

They need the packages transformers, moshi and torchaudio.
"""

import torch
from inductor_workloads import workload

SMALL = {"vocab_size": 1000, "hidden_size": 256, "num_hidden_layers": 2}
ATTENTION = {**SMALL, "intermediate_size": 512, "num_attention_heads": 8, "num_key_value_heads": 8, "head_dim": 64}


def tokens(count):
    return torch.randint(1000, (4, count))


def causal_model(family, **settings):
    import transformers

    config = getattr(transformers, f"{family}Config")(**settings)
    return getattr(transformers, f"{family}ForCausalLM")(config).eval()


def static_decode(model, length, prompt):
    from transformers import StaticCache

    cache = StaticCache(config=model.config, max_cache_len=length)
    model(tokens(prompt), past_key_values=cache, use_cache=True)
    return lambda ids: model(ids, past_key_values=cache, use_cache=True).logits, (tokens(1),)


def state_space_decode(model):
    cache = model(tokens(8), use_cache=True).cache_params
    return lambda ids: model(ids, cache_params=cache, use_cache=True).logits, (tokens(1),)


@workload
def hf_llama_static_cache():
    return static_decode(causal_model("Llama", **ATTENTION), 4096, 8)


@workload
def hf_gemma_sliding():
    """Its window is full, so that it rolls."""
    return static_decode(causal_model("Gemma2", **ATTENTION, sliding_window=1024), 2048, 1030)


@workload
def hf_mamba():
    return state_space_decode(causal_model("Mamba", **SMALL, state_size=128))


@workload
def hf_mamba2():
    return state_space_decode(causal_model("Mamba2", **SMALL, num_heads=8, head_dim=64, n_groups=1))


@workload
def hf_rwkv():
    """All layers keep their state in five tensors, and each writes its own column."""
    model = causal_model("Rwkv", **SMALL)
    state = model(torch.randint(1000, (64, 2)), use_cache=True).state
    return lambda ids, state: model(ids, state=state, use_cache=True).logits, (torch.randint(1000, (64, 1)), state)


@workload
def hf_whisper_decoder():
    """An encoder-decoder cache with two static halves."""
    from transformers import EncoderDecoderCache, StaticCache, WhisperConfig, WhisperModel

    sizes = {"d_model": 256, "encoder_layers": 2, "decoder_layers": 2, "decoder_ffn_dim": 512}
    config = WhisperConfig(**sizes, decoder_attention_heads=8, encoder_attention_heads=8)
    decoder, heard = WhisperModel(config).eval().decoder, torch.randn(4, 1500, 256)
    cache = EncoderDecoderCache(*(StaticCache(config=config, max_cache_len=length) for length in (448, 1500)))

    def step(ids):
        return decoder(ids, encoder_hidden_states=heard, past_key_values=cache, use_cache=True).last_hidden_state

    step(tokens(4))
    return step, (tokens(1),)


@workload
def hf_beam_search():
    """Picks the best continuations, and then the beams that go on."""
    from transformers import GenerationMixin

    search, batch, beams, words = GenerationMixin(), 16, 4, 8000

    def step(scores, sequences, indices):
        best = search._get_top_k_continuations(scores, sequences, indices, 9, 1, False, 2 * beams, beams, words, batch)
        return search._get_running_beams_for_next_iteration(*best, best[1][:, :, 9] == 0, beams)

    histories = (torch.randint(words, (batch, beams, 2048)) for _ in range(2))
    return step, (torch.randn(batch, beams * words), *histories)


@workload
def moshi_streaming():
    """Kyutai's streaming transformer. Each layer's keys and values are one ring buffer, written by `scatter_`."""
    from moshi.modules.transformer import StreamingTransformer

    model = StreamingTransformer(512, 8, 2, 1024, causal=True, context=3000, positional_embedding="sin").eval()
    model.streaming_forever(4)

    def step(x):
        for layer in model.layers:  # Dynamo would compile again for each value of these counters, unused here
            layer._streaming_state.offset_cpu = layer.self_attn._streaming_state.offset_cpu = 0
        return model(x)

    return step, (torch.randn(4, 1, 512),)


@workload
def torchaudio_emformer():
    """A streaming speech encoder, which returns its new state."""
    from torchaudio.models import Emformer

    model = Emformer(256, 4, 512, 2, 16, left_context_length=256, right_context_length=4, max_memory_size=8).eval()
    frames, lengths = torch.randn(8, 20, 256), torch.full((8,), 20)
    return model.infer, (frames, lengths, model.infer(frames, lengths)[2])
