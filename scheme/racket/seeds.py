"""`random-seed`, with the numbers that Racket draws: L'Ecuyer's MRG32k3a, seeded in Racket's way."""

from scheme.core.data import VOID
from scheme.core.machine import Machine
from scheme.library.registry import added
from scheme.racket.context import context_of

_MODULI = (4294967087, 4294944443)
_UNSEEDED = (1062452522, 2961816100, 342112271, 2854655037, 3321940838, 3542344109)
_WORD = 2**32


class _Generator:
    def __init__(self, seed: int) -> None:
        self._state = list(_UNSEEDED)
        self._stir(seed & 0xFFFF)
        self._stir(seed >> 16)

    def _stir(self, carry: int) -> None:
        for index, part in enumerate(self._state):
            noise = 0
            for _ in range(2):
                high, low = divmod(carry, 1 << 16)
                noise, carry = (noise << 16) + low, 30903 * low + high
            least = int(index % 3 == 0)  # So that neither half is all zero.
            span = _MODULI[index // 3] - least
            self._state[index] = least + (part + noise % span) % _WORD % span

    def _step(self) -> int:
        a, b, c, x, y, z = self._state
        first, second = (1403580 * b - 810728 * c) % _MODULI[0], (527612 * x - 1370589 * z) % _MODULI[1]
        self._state = [first, a, b, second, x, y]
        return (first - second) % _MODULI[0]

    def draw(self) -> float:
        return (self._step() + 1) * (1 / (_MODULI[0] + 1))

    def below(self, limit: float) -> float:
        share = _MODULI[0] // limit
        if not share:
            return self.draw() * limit // 1
        while (drawn := self._step() // share) >= limit:
            pass
        return drawn


@added("random-seed", 1)
def _random_seed(m: Machine, seed: object) -> object:
    if m.count(seed) >= 2**31:
        raise m.wrong("a seed below 2^31", seed)
    context_of(m).world.generator = _Generator(m.count(seed))
    return VOID
