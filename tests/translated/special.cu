// Special functions against values worked out with 200 bits, norms, and complex numbers.
#include <cuComplex.h>

#include "checks.cu"

// An epsilon is at least one ulp, and `slack` is an absolute error that is allowed too.
__device__ bool is_near(double x, double exact, int ulps, double slack = 0) { return fabs(x - exact) <= fmax(ulps * 0x1p-52 * fabs(exact), slack); }
__device__ bool is_near(float x, double exact, int ulps, double slack = 0) {
  return x == (float)exact || fabs(x - exact) <= fmax(ulps * 0x1p-23 * fabs(exact), slack);
}
#define ROW(table) table[THREAD % (sizeof table / sizeof *table)]

// x, J0, J1, Y0, Y1, J5, Y5, I0, I1
__constant__ double BESSEL[][9] = {
    {0.0009765625, 0.9999997615814351, 0.0004882811917923414, -4.486515076710974, -651.9009930106312, 2.3129645427267874e-19, -2.7523975108825488e+17, 1.0000002384185933, 0.0004882813082076632},
    {0.890625, 0.8113138687530536, 0.40259446566833945, -0.0026003142722933487, -0.8823317924501143, 0.00014117423555177274, -458.61874414560265, 1.2083535849498948, 0.4909496031620487},
    {2.40625, -0.000739276482217002, 0.5188396479424237, 0.5097775528800095, 0.10341189729362668, 0.01643297449215619, -4.48096940877848, 3.0636608598244552, 2.311232694977532},
    {3.828125, -0.40275681253841883, 0.0014429408890753682, 0.0528752434998159, 0.4127164934398058, 0.11284774600750676, -0.8922704784271398, 9.748779451167284, 8.350535791737284},
    {5.5, -0.006843869417819197, -0.34143821542904335, -0.339480592881911, -0.023758238956389618, 0.32092473714768754, -0.32609738728524623, 42.69464515184779, 38.58816461632739},
    {7.875, 0.19978864744709898, 0.21494032069496063, 0.20190658897428201, -0.18741174490551302, 0.21275046064541434, 0.2397498309414694, 380.41638669723227, 355.3713613782626},
    {13, 0.20692610237706782, -0.07031805212177837, -0.07820786452787591, -0.2100814084206935, 0.13161955992748078, -0.18876093622860954, 49444.489582217575, 47502.98735899586},
    {19.75, 0.17844944575138386, 0.023999816388423013, 0.01947876322801493, -0.17801358614613996, 0.12360785097276865, -0.13425435502336205, 34140102.06010144, 33264251.978947733},
    {20, 0.16702466434058316, 0.06683312417585005, 0.06264059680938383, -0.1655116143625213, 0.15116976798239498, -0.10003576788953243, 43558282.559553534, 42454973.38512777},
    {47.5, -0.10608271415889353, 0.04523511047496802, 0.04634908102989063, 0.10657641833893293, 0.017185214059498334, 0.11480966592194286, 2.470053357191279e+19, 2.443912970367631e+19},
    {85, -0.0709403947962733, 0.04915146033489106, 0.04956788495149423, 0.07123318758274978, 0.03866907228468089, 0.077506166682734, 3.563477630408124e+35, 3.542453606440377e+35}};

// Beyond 8, CUDA bounds only the absolute error.
#define WAVE(name, exact) is_near(name(x), exact, 7, x < 8 ? 0 : 5e-12) && is_near(name##f(x), exact, 9, x < 8 ? 0 : 2.2e-6)

KERNEL(bessel) {
  const double *row = ROW(BESSEL), x = row[0];
  CHECK(WAVE(j0, row[1]));
  CHECK(WAVE(j1, row[2]));
  CHECK(WAVE(y0, row[3]));
  CHECK(WAVE(y1, row[4]));
  CHECK(is_near(jn(5, x), row[5], 0, 5e-12));
  CHECK(is_near(yn(5, x), row[6], 20, 5e-12));
  CHECK(is_near(cyl_bessel_i0(-x), row[7], 6));
  CHECK(is_near(cyl_bessel_i1f(-x), -row[8], 6));
  // The arguments are 0, -1 and infinity, and the results are -infinity, NaN and 0.
  double edge = THREAD % 3 == 2 ? INFINITY : -(double)(THREAD % 3), y = y1(edge);
  CHECK(edge == 0 ? y == -INFINITY : edge < 0 ? isnan(y) : y == 0);
}

// x, erfcx, normcdf
__constant__ double TAILS[][3] = {
    {-12.296875, 9.376915786802245e+65, 4.707325531948153e-35},
    {-8.9453125, 1.1289462193982102e+35, 1.854494094909091e-19},
    {-3.140625, 38432.86011387642, 0.0008429387318698106},
    {-0.5, 1.952360489182557, 0.3085375387259869},
    {0, 1.0, 0.5},
    {0.75, 0.5069376502931449, 0.7733726476231318},
    {2.7177734375, 0.19572074875893197, 0.9967138587725455},
    {5.9912109375, 0.09290912095891381, 0.9999999989585786},
    {6.125, 0.09093101671883685, 0.9999999995465819},
    {30, 0.01879588886141675, 1.0},
    {1000000.0, 5.641895835474742e-07, 1.0}};
// x, erfinv, erfcinv, normcdfinv
__constant__ double INVERSES[][4] = {
    {9.094947017729282e-13, 8.060186932677953e-13, 5.05125408524939, -7.047700256664409},
    {0.0078125, 0.006923758491549614, 1.8809517454731395, -2.4175590162365053},
    {0.25, 0.2253120550121781, 0.8134198475976185, -0.6744897501960817},
    {0.625, 0.627307347788559, 0.3456171147832066, 0.31863936396437514},
    {0.9999990463256836, 3.465505025803331, 8.451718573121729e-07, 4.7630010342678135}};

// OpenCL allows erf and erfc 16 ulps, which is more than CUDA's bounds for any of these.
#define BOTH(name, x, exact) is_near(name(x), exact, 16) && is_near(name##f(x), exact, 16)

KERNEL(error_functions) {
  const double *tail = ROW(TAILS), *inverse = ROW(INVERSES);
  CHECK(BOTH(erfcx, tail[0], tail[1]));
  CHECK(BOTH(normcdf, tail[0], tail[2]));
  CHECK(BOTH(erfinv, inverse[0], inverse[1]));
  CHECK(BOTH(erfcinv, inverse[0], inverse[2]));
  CHECK(BOTH(normcdfinv, inverse[0], inverse[3]));
  CHECK(is_near(erfcinv(0x1p-1070), 27.162338086378384, 6));
  CHECK(erfcxf(INFINITY) == 0 && erfcxf(-INFINITY) == INFINITY && normcdff(-INFINITY) == 0 && normcdff(INFINITY) == 1);
}

__device__ bool is(cuFloatComplex z, double real, double imaginary) { return is_near(cuCrealf(z), real, 8) && is_near(cuCimagf(z), imaginary, 8); }
__device__ bool is(cuDoubleComplex z, double real, double imaginary) { return is_near(cuCreal(z), real, 8) && is_near(cuCimag(z), imaginary, 8); }

KERNEL(norms_and_complex) {
  // The squares of most of these are out of range.
  float scale = ldexpf(1, 3 * (int)THREAD - 96), floats[] = {2 * scale, -3 * scale, 6 * scale}, odd[] = {NAN, -INFINITY};
  double huge = ldexp(1.0, 30 * (int)THREAD - 960), doubles[] = {2 * huge, -3 * huge, 6 * huge};
  CHECK(is_near(normf(3, floats), 7.0 * scale, 3) && is_near(rnormf(3, floats), 1 / (7.0 * scale), 3));
  CHECK(is_near(norm(3, doubles), 7 * huge, 3) && is_near(rnorm(3, doubles), 1 / (7 * huge), 3));
  CHECK(isnan(normf(1, odd)) && normf(2, odd) == INFINITY && rnormf(2, odd) == 0);
  CHECK(is_near(rnorm4df(scale, 2 * scale, 2 * scale, 4 * scale), 0.2 / scale, 8));

  cuComplex a = make_cuComplex(1, 2), b = make_cuFloatComplex(3, -4), far = make_cuComplex(3 * scale, -4 * scale);
  CHECK(is(cuCaddf(a, b), 4, -2) && is(cuCsubf(a, b), -2, 6) && is(cuConjf(a), 1, -2));
  CHECK(is(cuCmulf(a, b), 11, 2) && is(cuCfmaf(a, b, a), 12, 4));
  CHECK(is(cuCdivf(a, far), -0.2 / scale, 0.4 / scale) && is_near(cuCabsf(far), 5.0 * scale, 4));
  cuDoubleComplex c = cuComplexFloatToDouble(a), d = make_cuDoubleComplex(3 * huge, -4 * huge);
  CHECK(is(cuCmul(c, d), 11 * huge, 2 * huge) && is(cuCdiv(c, d), -0.2 / huge, 0.4 / huge) && is_near(cuCabs(d), 5 * huge, 4));
  CHECK(is(cuComplexDoubleToFloat(cuCfma(c, cuConj(c), cuCadd(c, c))), 7, 4));
}
