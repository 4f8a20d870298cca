m = cshift(reshape([1, 2, 1, 2], [2, 2]), 1, d)
call system_clock(count_rate=rate)
print '(*(i0,1x))', max(1, two, n), int(min(1.0, real(two), x)), index(text, 'a', back), &
  scan(text, 'a', back=back), int(aimag(cmplx(1.0, x))), ishftc(two + 1, -1, n), size(m, d), &
  m(1, 1), maxloc([two, 1, two], back=back), findloc([two, 1, two], 2, back=back), &
  maxval(max([1, two], 0, row))
