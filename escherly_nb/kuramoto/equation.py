"""The equation, as a function from a state to its slope. This is the heart of the subject.

    mᵢ θᵢ″ + θᵢ′ = ωᵢ + K Σⱼ Aᵢⱼ Σₕ cₕ sin(h(θⱼ − θᵢ) − α) + pᵢ sin(π − θᵢ) + σ ξᵢ

Call z = exp(ihθ) an oscillator's *wave*, and Σⱼ Aᵢⱼ zⱼ the *field* that it feels. Then the sum over
j is the imaginary part of field · conj(zᵢ) · exp(−iα). So each oscillator needs one sine and one
cosine, and an edge only adds. A *state* is the phases, and with inertia then the velocities.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..engine.arrays import Floats, Ints, Points
from ..engine.jit import each, portable
from ..engine.seeds import Stream
from .couplings import IN_NUMPY, Span, number_at, shared


class System(NamedTuple):
    """The equation's terms. An array has a value for each oscillator, of one run or several."""

    omega: Floats
    coupling: Floats
    graph: Any
    """One of the ways in `couplings`, or a `delays.Delayed`."""
    turns: Points
    """cₕ exp(−iα), for each harmonic h."""
    pull: Floats
    """It is empty if nothing pulls."""
    per_mass: Floats
    """1 / m. It is empty if there is no inertia."""
    noise: float
    noise_keys: Ints
    """Where each oscillator starts in its sequence of random numbers."""
    noise_stride: int
    """How far along that sequence each step takes it."""
    drive: Floats
    """ω, plus the noise of the present step."""
    waves: Floats
    span: Span
    """All the oscillators."""


def system_for(
    omega: Floats,
    couplings: Sequence[float],
    seeds: Sequence[str | int],
    graph: Any,
    terms: Any,
    pull: Floats,
    threads: int,
) -> System:
    """Runs side by side, one for each of the `couplings` and `seeds`. Those of a node lie together.

    terms: whatever has the attributes ``lag``, ``harmonics``, ``inertia`` and ``noise``.
    """
    count = len(omega)
    runs = len(couplings)
    masses = np.broadcast_to(terms.inertia, count) if np.any(terms.inertia) else np.empty(0)
    keys = np.array([noise_key(seed) for seed in seeds if terms.noise], np.uint64)
    offsets = np.arange(count, dtype=np.uint64) * np.uint64(GOLDEN_GAMMA)
    return System(
        omega=omega.repeat(runs),
        coupling=np.tile(couplings, count),
        graph=graph,
        turns=np.array(terms.harmonics) * np.exp(-1j * terms.lag),
        pull=pull.repeat(runs),
        per_mass=1 / masses.repeat(runs),
        noise=float(terms.noise),
        noise_keys=np.add.outer(offsets, keys).ravel(),
        noise_stride=count,
        drive=omega.repeat(runs),
        waves=aligned_zeros(2 * count * runs).reshape(2, -1),
        span=Span(0, count * runs, threads),
    )


def noise_key(seed: str | int) -> int:
    return Stream(seed, "noise").integer(0, 2**53 - 1)


def slope_of(system: System, state: Floats) -> Floats:
    """The equation in NumPy, for one run with real weights and with no pull or delay."""
    phases = state[: len(system.omega)]
    torques = system.drive
    for multiple, turn in enumerate(system.turns.tolist(), 1):
        torques = torques + system.coupling * system.graph.attractions(multiple * phases, turn)
    if not len(system.per_mass):
        return torques
    velocities = state[len(phases) :]
    return np.append(velocities, (torques - velocities) * system.per_mass)


def _set_slope_in_python(system: System, state: Floats, moment: float, slope: Floats) -> None:
    if system.span.threads == IN_NUMPY:
        slope[: len(state)] = slope_of(system, state)
    else:
        _set_slope(system, state, moment, slope)


def _set_slope(system: System, state: Floats, moment: float, slope: Floats) -> None:
    """The whole equation, in loops. The `moment` counts steps, and matters only to delays."""
    count = len(system.omega)
    for harmonic in range(len(system.turns)):
        _set_waves(system.span, system.waves, harmonic + 1, state)
        system.graph.listen(system.waves, harmonic, moment, system.span)
        _add_torques(system.span, system, harmonic, slope)
    if len(system.per_mass):
        velocities = state[count:]
        accelerations = slope[count:]
        for i in each(0, count):
            accelerations[i] = (slope[i] - velocities[i]) * system.per_mass[i]
            slope[i] = velocities[i]


set_slope = portable(in_python=_set_slope_in_python)(_set_slope)


@shared()
def _set_waves(span: Span, waves: Floats, multiple: int, phases: Floats) -> None:
    if multiple == 2:  # the commonest further harmonic, whose wave is the square of the first
        for i in each(span.low, span.high):
            square = number_at(waves, i) * number_at(waves, i)
            waves[0, i] = square.real
            waves[1, i] = square.imag
    else:
        for i in each(span.low, span.high):
            waves[0, i], waves[1, i] = cos_and_sin(multiple * phases[i])


@shared("nnan")
def _add_torques(span: Span, system: System, harmonic: int, torques: Floats) -> None:
    """The right side of the equation, as far as this `harmonic`."""
    turn = system.turns[harmonic]
    for i in each(span.low, span.high):
        earlier = torques[i] if harmonic else system.drive[i]
        field = turn * system.graph.field(i)
        attraction = field.imag * system.waves[0, i] - field.real * system.waves[1, i]
        torques[i] = earlier + system.coupling[i] * attraction
    if len(system.pull) and not harmonic:
        for i in each(span.low, span.high):
            torques[i] += system.pull[i] * system.waves[1, i]  # since sin(π − θ) = sin θ


GOLDEN_GAMMA = 0x9E3779B97F4A7C15
"""SplitMix64 makes its nth random number from a key plus n times this."""


@shared()
def draw_noise(span: Span, system: System, step: int, size: float) -> None:
    """White noise is held steady through a `step` of this `size`, at σ ξ / √size."""
    strength = system.noise / np.sqrt(size)
    for i in each(span.low, span.high):
        place = np.uint64(step * system.noise_stride)
        bits = system.noise_keys[i] + place * np.uint64(GOLDEN_GAMMA)
        bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        bits ^= bits >> np.uint64(31)
        # Box and Muller's method makes two uniform numbers into a normal one.
        radius = np.sqrt(-2 * np.log(((bits >> np.uint64(24)) + 0.5) / 2.0**40))
        angle = (bits & np.uint64(0xFFFFFF)) * (np.pi / 2**23)
        system.drive[i] = system.omega[i] + strength * radius * cos_and_sin(angle)[1]


ROUNDER = 1.5 * 2**52
"""Adding this rounds a float to a whole number, and leaves its parity in the last bit."""
BITS_OF_ONE = 0x3FF0_0000_0000_0000
# A Chebyshev fit on [−π/2, π/2] of (sin(x)/x − 1)/x², in powers of x², the highest first.
SINE = (
    2.731428986122584e-15,
    -7.643969031052766e-13,
    1.6058977272815506e-10,
    -2.5052107616384595e-08,
    2.755731921915843e-06,
    -0.00019841269841254955,
    0.008333333333333316,
    -0.16666666666666666,
)


@portable()
def cos_and_sin(phase: float) -> tuple[float, float]:
    """To within 5e-16. A call to the usual functions would keep a loop from vectorizing."""
    half_turns = phase * (1 / np.pi) + ROUNDER
    rest = phase - (half_turns - ROUNDER) * np.pi
    is_odd = np.float64(half_turns).view(np.int64) << 63
    sign = np.int64(is_odd | BITS_OF_ONE).view(np.float64)
    return _small_sine(sign * (np.pi / 2 - abs(rest))), _small_sine(sign * rest)


@portable()
def _small_sine(x: float) -> float:
    series = SINE[0]
    for power in range(1, len(SINE)):
        series = series * (x * x) + SINE[power]
    return x + x * (x * x) * series


def aligned_zeros(count: int) -> Floats:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    memory = np.zeros(count + 8)
    return memory[-memory.ctypes.data % 64 // 8 :][:count]
