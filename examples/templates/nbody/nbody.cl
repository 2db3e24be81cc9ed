// One time step of N bodies under gravity. A body is x, y, z and its mass.
//
//   pull      the bodies are cut into SPLIT parts, so that even a few of them fill a large GPU.
//             An item sums the pull of one part on BODIES bodies, and writes it to `pulls`.
//   advance   adds the parts, and moves the bodies.
//
// A group reads its part in tiles of GROUP bodies: through local memory if STAGED.

#define UNROLLED _Pragma("unroll")

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void pull(global const float4* bodies,
                                                                    global float4* pulls,
                                                                    float softening, int count) {
  const int first = get_group_id(0) * GROUP * BODIES + get_local_id(0);
  float x[BODIES], y[BODIES], z[BODIES];
  float ax[BODIES], ay[BODIES], az[BODIES], potential[BODIES];
  UNROLLED for (int b = 0; b < BODIES; ++b) {
    const float4 own = bodies[min(first + b * GROUP, count - 1)];
    x[b] = own.x, y[b] = own.y, z[b] = own.z;
    ax[b] = ay[b] = az[b] = potential[b] = 0;
  }

  const int part = get_group_id(1);
  const int length = (count + SPLIT - 1) / SPLIT;
  const int end = min((part + 1) * length, count);
#if STAGED
  local float4 tile[GROUP];
#endif
  for (int start = part * length; start < end; start += GROUP) {
#if STAGED
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[get_local_id(0)] = bodies[min(start + (int)get_local_id(0), count - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);
#else
    global const float4* tile = bodies + start;
#endif
    const int others = min(end - start, GROUP);
#pragma unroll UNROLL
    for (int at = 0; at < others; ++at) {
      const float4 other = tile[at];
      UNROLLED for (int b = 0; b < BODIES; ++b) {
        const float dx = other.x - x[b], dy = other.y - y[b], dz = other.z - z[b];
        const float nearness = native_rsqrt(softening * softening + dx * dx + dy * dy + dz * dz);
        const float depth = other.w * nearness;
        const float strength = depth * nearness * nearness;
        ax[b] += strength * dx, ay[b] += strength * dy, az[b] += strength * dz;
        potential[b] -= depth;
      }
    }
  }

  UNROLLED for (int b = 0; b < BODIES; ++b) {
    const int body = first + b * GROUP;
    if (body < count) pulls[part * count + body] = (float4)(ax[b], ay[b], az[b], potential[b]);
  }
}

kernel void advance(global float4* bodies, global float* velocities, global float* potentials,
                    global const float4* pulls, float dt, float softening, int count) {
  const int body = get_global_id(0);
  if (body >= count) return;
  float4 sum = 0;
  for (int part = 0; part < SPLIT; ++part) sum += pulls[part * count + body];
  const float3 velocity = vload3(body, velocities) + dt * sum.xyz;
  vstore3(velocity, body, velocities);
  const float4 own = bodies[body];
  bodies[body] = (float4)(own.xyz + dt * velocity, own.w);
  // The sum has a term for the body itself.
  potentials[body] = sum.w + own.w / softening;
}
