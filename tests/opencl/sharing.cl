// Kernels whose lanes work together, for `cargo xtask oclgrind`. Each runs in groups of 64.

kernel void reverse(global int *data) {
  local int tile[64];
  tile[get_local_id(0)] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = tile[63 - get_local_id(0)];
}

kernel void tree_sum(global const float *in, global float *sums, local float *partial) {
  const int lane = get_local_id(0);
  partial[lane] = in[get_global_id(0)];
  for (int half_way = get_local_size(0) / 2; half_way > 0; half_way /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < half_way) partial[lane] += partial[lane + half_way];
  }
  if (lane == 0) sums[get_group_id(0)] = partial[0];
}

kernel void prefix_sum(global int *data, local int *scan) {
  const int lane = get_local_id(0);
  scan[lane] = data[get_global_id(0)];
  for (int step = 1; step < 64; step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const int below = lane >= step ? scan[lane - step] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    scan[lane] += below;
  }
  data[get_global_id(0)] = scan[lane];
}

kernel void histogram(global const uint *in, global uint *bins) {
  local uint counts[16];
  const int lane = get_local_id(0);
  if (lane < 16) counts[lane] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&counts[in[get_global_id(0)] % 16]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane < 16) atomic_add(&bins[lane], counts[lane]);
}

kernel void atomics(global int *cells, global uint *unsigned_cells) {
  const int id = get_global_id(0);
  atomic_min(&cells[0], 20 - id);
  atomic_max(&cells[1], 20 - id);
  atomic_min(&unsigned_cells[0], 5u - id);
  atomic_max(&unsigned_cells[1], 5u - id);
  atomic_sub(&cells[2], id);
  atomic_dec(&cells[3]);
  atomic_and(&cells[4], ~(1 << id % 2));
  atomic_or(&cells[5], 1 << id % 31);
  atomic_xor(&cells[6], id * 77);
  atomic_xchg(&cells[8 + id], id);
}

kernel void add_by_swapping(global int *total) {
  int seen = 0, expected;
  do {
    expected = seen;
    seen = atomic_cmpxchg(total, expected, expected + (int)get_global_id(0));
  } while (seen != expected);
}
