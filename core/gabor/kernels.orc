# Each function adds four pairs of taps to a sum. The two samples of a pair lie at the same distance
# before and after the output, so one multiplication serves both. Taps are in units of 2^-16.
# The 2 added at the end makes up for the four products, which are rounded down.

.function fi_orc_add_even_taps
.dest 2 sum gint16
.source 2 after0 gint16
.source 2 before0 gint16
.source 2 after1 gint16
.source 2 before1 gint16
.source 2 after2 gint16
.source 2 before2 gint16
.source 2 after3 gint16
.source 2 before3 gint16
.param 2 tap0
.param 2 tap1
.param 2 tap2
.param 2 tap3
.temp 2 total
.temp 2 term

addw total, after0, before0
mulhsw total, total, tap0
addw term, after1, before1
mulhsw term, term, tap1
addw total, total, term
addw term, after2, before2
mulhsw term, term, tap2
addw total, total, term
addw term, after3, before3
mulhsw term, term, tap3
addw total, total, term
addw total, total, 2
addw sum, sum, total

.function fi_orc_add_odd_taps
.dest 2 sum gint16
.source 2 after0 gint16
.source 2 before0 gint16
.source 2 after1 gint16
.source 2 before1 gint16
.source 2 after2 gint16
.source 2 before2 gint16
.source 2 after3 gint16
.source 2 before3 gint16
.param 2 tap0
.param 2 tap1
.param 2 tap2
.param 2 tap3
.temp 2 total
.temp 2 term

subw total, after0, before0
mulhsw total, total, tap0
subw term, after1, before1
mulhsw term, term, tap1
addw total, total, term
subw term, after2, before2
mulhsw term, term, tap2
addw total, total, term
subw term, after3, before3
mulhsw term, term, tap3
addw total, total, term
addw total, total, 2
addw sum, sum, total
