// The kernels of `cargo xtask bench`: integers, floats on a divergent path, and shared memory.

kernel void hash(global uint *data, int rounds) {
  uint state = data[get_global_id(0)] + get_global_id(0);
  for (int round = 0; round < rounds; round++) state = (state ^ state >> 15) * 2246822519u + round;
  data[get_global_id(0)] = state;
}

kernel void escape(global int *trips, int most) {
  const float cx = get_local_id(0) / 32.0f - 1.5f, cy = get_group_id(0) / 512.0f;
  float x = 0, y = 0;
  int trip = 0;
  for (; trip < most && x * x + y * y < 4; trip++) {
    const float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  trips[get_global_id(0)] = trip;
}

kernel void smooth(global float *data, int rounds) {
  local float tile[64];
  const int lane = get_local_id(0);
  float own = data[get_global_id(0)];
  for (int round = 0; round < rounds / 4; round++) {
    tile[lane] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    own = (tile[(lane + 63) % 64] + tile[(lane + 1) % 64]) / 2;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  data[get_global_id(0)] = own;
}
