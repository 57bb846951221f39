"""Claims that are true, or nearly so: textbook laws with random expressions for their letters."""

from random import Random

from exactproj.campaign.expressions import SIZES, Writer

# `A:ab` is any a x b expression; with a property, as in `S:aa:psd`, it is a variable.
# `A[]:ab` is an indexed expression. The sizes a, b and c are drawn too.
_LAWS = """
A:ab B:bc | (A * B)' = B' * A'
A:ab B:bc C:bc | A * (B + C) = A * B + A * C
A:aa B:aa | (A + B)^2 = A^2 + A B + B A + B^2
A:aa B:aa | A B = B A => (A + B) (A - B) = A^2 - B^2
A:aa B:aa | inv(A B) = inv(B) inv(A)
A:aa B:aa | inv(A) - inv(B) = inv(A) (B - A) inv(B)
A:aa | inv(A') = inv(A)'
A:aa B:aa | A B = I => B A = I
A:ab B:ba | inv(I + A B) A = A inv(I + B A)
A:aa U:ab V:ba | inv(A + U V) = inv(A) - inv(A) U inv(I + V inv(A) U) V inv(A)
A:aa u:a1 v:a1 | inv(A + u v') = inv(A) - inv(A) u v' inv(A) / (1 + v' inv(A) u)
A:aa B:ab D:bb | inv([A, B; 0, D]) = [inv(A), -inv(A) B inv(D); 0, inv(D)]
A:ab B:ac C:ba D:ca | [A, B] [C; D] = A C + B D
A:ab B:ac | [A, B]'[A, B] = [A'A, A'B; B'A, B'B]
A:ab B:ac | [A, B] = 0 <=> A = 0 and B = 0
A:ab | A pinv(A) A = A and pinv(A') = pinv(A)'
A:ab | pinv(A) = pinv(A'A) A'
A:ab | proj(A) A = A and proj(A)' = proj(A)
A:ab B:bc | proj(A) proj(A B) = proj(A B)
A:ab B:bc | A'A B = 0 => A B = 0
X:ab:full_column_rank | pinv(X) X = I
X:ab | X inv(X'X) X' = proj(X)
X:ab Y:ac | X'Y = 0 => proj(X) proj(Y) = 0
A:ab B:ba | tr(A B) = tr(B A)
A:aa B:aa C:aa | tr(A B C) = tr(C'B'A')
A:aa D:bb B:ab | tr([A, B; B', D]) = tr(A) + tr(D)
u:a1 v:a1 A:aa | u'A v = tr(A v u')
A:ab | tr(A'A) = 0 <=> A = 0
S:aa:symmetric K:aa:skew | tr(S K) = 0
X:ab | tr(X inv(X'X) X') = cols(X)
A:aa B:aa | det(A B') = det(A) det(B)
A:ab B:ba | det(I + A B) = det(I + B A)
A:aa B:ab D:bb | det([A, B; 0, D]) = det(A) det(D)
A:aa B:ab C:ba D:bb | det([A, B; C, D]) = det(A) det(D - C inv(A) B)
Q:aa:orthogonal A:aa | det(Q A Q') = det(A) and tr(Q A Q') = tr(A)
A:aa | det(A) != 0 <=> invertible(A)
A:ab | rank(A) = rank(A') and rank(A) <= cols(A)
A:ab B:bc | rank(A B) <= rank(A)
P:aa:idempotent | rank(P) = tr(P)
A:ab | A'A >= 0 and tr(A A') >= 0
S:aa:psd A:ab | A'S A >= 0
S:aa:pd T:aa:psd | S + T > 0
S:aa:pd | inv(S) > 0
S:aa:psd | sqrt(S) sqrt(S) = S
P:aa:projector u:a1 | 0 <= u'P u <= u'u
A:ab B:ab | A'B + B'A <= A'A + B'B
x:11 y:11 | 2 x y <= x^2 + y^2
x:11 y:11:positive | x / y > 1 <=> x > y
x:11 y:11 | x y = 0 => x = 0 or y = 0
x:11 | abs(x) >= x and abs(x)^2 = x^2
x:11:nonzero y:11:positive | sin(x + y) = sin(x) cos(y) + cos(x) sin(y)
x:11:nonzero | cos(2 x) = 1 - 2 sin(x)^2
A[]:ab B:bc | sum(j <= k: A[j]) B = sum(j <= k: A[j] B)
A[]:ab | sum(j <= k: A[j])' = sum(j <= k: A[j]')
A[]:aa | tr(sum(j <= k: A[j])) = sum(j <= k: tr(A[j]))
A[]:ab B:bc | stack(j <= k: A[j]) B = stack(j <= k: A[j] B)
A[]:ab | sum(j <= k + 1: A[j]) = sum(j <= k: A[j]) + A[k + 1]
A[]:aa | prod(j <= k + 1: A[j]) = prod(j <= k: A[j]) A[k + 1]
A[]:aa | diag(j <= 2: A[j]) = [A[1], 0; 0, A[2]]
A[]:ab | (forall j <= k, A[j] = 0) => A[1] = 0 and A[k] = 0
A:aa | A^(k + 1) = A^k A
A:ab B:bc | exists Z : matrix(cols(A), cols(B)), A B = A Z
A:ab B:ab | A = B => forall z : vector(cols(A)), A z = B z
A:aa | (forall z : vector(cols(A)), A z = 0) => A A = 0
"""
LAWS = _LAWS.strip().splitlines()


def written(random: Random) -> str:
    """The text of a file with one claim."""
    letters, law = random.choice(LAWS).split(" | ")
    writer = Writer(random)
    sizes = {"1": "1"} | {name: random.choice(SIZES) for name in "abc"}
    definitions = [_definition(writer, letter, sizes) for letter in letters.split()]
    return "\n".join([*writer.declarations, *definitions, f"claim law: {law}"]) + "\n"


def _definition(writer: Writer, letter: str, sizes: dict[str, str]) -> str:
    name, shape, *properties = letter.split(":")
    rows, cols = (sizes[size] for size in shape)
    depth = writer.random.choice((0, 0, 1, 1, 2))
    if properties:
        return f"def {name} = {writer.variable(rows, cols, *properties)}"
    if name.endswith("[]"):
        index, body = writer.indexed(lambda: writer.expression(rows, cols, depth))
        return f"def {name[:-2]}[{index}] = {body}"
    return f"def {name} = {writer.expression(rows, cols, depth)}"
