# Each function adds three pairs of taps to a sum. The two samples of a pair lie at the same distance
# before and after the output, so one multiplication serves both. Taps are in units of 2^-16.
# A fourth pair would need r12 on x86-64, which ORC 0.4.33 fails to restore.

.function fi_orc_add_even_taps
.dest 2 sum gint16
.source 2 after0 gint16
.source 2 before0 gint16
.source 2 after1 gint16
.source 2 before1 gint16
.source 2 after2 gint16
.source 2 before2 gint16
.param 2 tap0
.param 2 tap1
.param 2 tap2
.param 2 bias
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
addw total, total, bias
addw sum, sum, total

.function fi_orc_add_odd_taps
.dest 2 sum gint16
.source 2 after0 gint16
.source 2 before0 gint16
.source 2 after1 gint16
.source 2 before1 gint16
.source 2 after2 gint16
.source 2 before2 gint16
.param 2 tap0
.param 2 tap1
.param 2 tap2
.param 2 bias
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
addw total, total, bias
addw sum, sum, total
