typedef struct { float weight; uchar flags[3]; } Cell;
constant float table[3] = {0.5f, -1.0f, 1e30f};
kernel void blend(global float4 *out, global const Cell *cells, local int *count, int n) {
  float4 sum = 0;
  for (int i = 0; i < n; i++)
    switch (cells[i].flags[1]) {
    case 0: sum.wzyx += cells[i].weight; break;
    case 7: sum *= table[i % 3]; break;
    default: __sync_fetch_and_add(count, 1);
    }
  __builtin_amdgcn_s_barrier();
  out[__builtin_amdgcn_workitem_id_x()] = sum;
}
