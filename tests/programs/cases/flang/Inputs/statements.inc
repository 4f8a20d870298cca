a = 1.5
out(:, 1) = a + b * s
out(:, 2) = b / sum(b) + maxval(m, 2) + count(b > 9)
a = b
a(2:) = a(:n - 1) + 1
s = s + a(n)
out(:, 3) = a(n:1:-1) * s
out(:, 4) = matmul(m, b) + a
out(:, 5) = eoshift(b, 2) + cshift(a, -1)
out(:, 6) = scaled(b, s + 1)
out(:, 7) = [(sum(b(1:i) * 2), i = 1, n)]
out(:, 8) = b + sum(maxloc(m))
m = transpose(m) + spread(b, 1, n)
forall (i = 1:n) m(:, i) = m(i, :) + 1
forall (i = 1:n, b(i) > 4) a(i) = sum(m(:, i) * 2)
out(:, 9) = a
where (b > 9)
  a = a(n:1:-1)
elsewhere
  a = 0
end where
grown = a + pack(b, b > 0)
out(:, 10) = grown
words = words(1)(1:1) // words(2)(2:2) // words
out(:, 11) = iachar(words(n:1:-1)(2:2))
