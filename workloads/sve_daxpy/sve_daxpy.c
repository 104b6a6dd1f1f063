#include <arm_sve.h>

void sve_daxpy(double* y, const double* x, double a, int64_t n) {
  for (int64_t i = 0; i < n; i += (int64_t)svcntd()) {
    const svbool_t active = svwhilelt_b64(i, n);
    svst1(active, y + i, svmla_x(active, svld1(active, y + i), svld1(active, x + i), a));
  }
}
