// OpenCL's built-in functions, for `cargo xtask oclgrind`.

kernel void integers(global int *out) {
  const int id = get_global_id(0), x = id * 33554467u - 90, y = 7 - id;
  const uint u = x, v = y;
  const int results[] = {
      abs(y), abs_diff(x, y), abs_diff(u, v), add_sat(x, x), add_sat(u, v), sub_sat(y, x), sub_sat(u, v),
      hadd(x, y), rhadd(u, v), clamp(x, -5, 9), clz(x), popcount(x), mul_hi(x, y), mul_hi(u, v),
      mad_hi(x, x, y), mad24(id, y, x), min(x, y), min(u, v), max(x, y), max(u, v), rotate(x, id),
      bitselect(x, y, id), select(x, y, id & 1), any((int2)(x, y)), all((int2)(x, y)),
      select((int2)(1, 2), (int2)(3, 4), (int2)(x, y)).y, convert_char_sat(y * 9), convert_ushort_sat(x)};
  for (int i = 0; i < 28; i++) out[28 * id + i] = results[i];
}

kernel void floats(global float *out) {
  const int id = get_global_id(0);
  const float x = (id - 60) * 0.173f, p = fabs(x) + 0.5f;
  float whole, floored, cosine;
  int exponent;
  const float results[] = {
      sin(x), cos(x), atan(x), atan2(x, p), tanh(x), exp(x / 4), exp2(x / 4), log(p), log2(p), log10(p),
      log1p(p), sqrt(p), rsqrt(p), cbrt(x), pow(p, 1.3f), pown(x, 3), rootn(p, 3), hypot(x, p), fmod(x, p),
      floor(x), ceil(x), round(x), rint(x), trunc(x), sign(x), step(0.5f, x), smoothstep(-1.0f, 2.0f, x),
      mix(x, p, 0.25f), fdim(x, 1.0f), copysign(p, x), ldexp(x, 3), modf(x, &whole), whole,
      fract(x, &floored), floored, frexp(x, &exponent), exponent, sincos(x, &cosine), cosine,
      convert_int(x), convert_uchar_sat(x * 40), fmin(x, 1.0f), fma(x, x, p),
      isless(x, 1.0f), signbit(x), isgreater((float2)(x), (float2)(1.0f)).x, maxmag(x, 3.0f), degrees(x)};
  for (int i = 0; i < 48; i++) out[48 * id + i] = results[i];
}

kernel void vectors(global const float *in, global float *out) {
  const int id = get_global_id(0);
  const float4 a = vload4(id, in), b = a.wzxy + 1.0f;
  vstore4(cross(a, b), 3 * id, out);
  vstore4(normalize(a), 3 * id + 1, out);
  vstore4((float4)(dot(a, b), length(a), distance(a, b), fmax(a, 0.5f).y), 3 * id + 2, out);
}
