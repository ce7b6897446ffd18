; The part of the device shim that every vendor shares. The kernel build fills in the upper-case
; placeholders, and marks every function alwaysinline and convergent.

define i32 @any3d_wave_width() {
  ret i32 $WAVE_WIDTH
}

define ptr @any3d_global(i64 %address) {
  %global = inttoptr i64 %address to ptr addrspace(1)
  %generic = addrspacecast ptr addrspace(1) %global to ptr
  ret ptr %generic
}

define void @any3d_copy16(ptr %to, ptr %from) {
  %vector = load <4 x i32>, ptr %from, align 16
  store <4 x i32> %vector, ptr %to, align 16
  ret void
}

define i32 @any3d_atomic_add_u32(ptr %pointer, i32 %value) {
  %old = atomicrmw add ptr %pointer, i32 %value $DEVICE_SCOPE monotonic $ATOMIC_HINTS
  ret i32 %old
}

define i32 @any3d_atomic_min_u32(ptr %pointer, i32 %value) {
  %old = atomicrmw umin ptr %pointer, i32 %value $DEVICE_SCOPE monotonic $ATOMIC_HINTS
  ret i32 %old
}

define i32 @any3d_atomic_max_u32(ptr %pointer, i32 %value) {
  %old = atomicrmw umax ptr %pointer, i32 %value $DEVICE_SCOPE monotonic $ATOMIC_HINTS
  ret i32 %old
}

define i32 @any3d_atomic_or_u32(ptr %pointer, i32 %bits) {
  %old = atomicrmw or ptr %pointer, i32 %bits $DEVICE_SCOPE monotonic $ATOMIC_HINTS
  ret i32 %old
}

define i32 @any3d_atomic_exchange_u32(ptr %pointer, i32 %expected, i32 %new) {
  %pair = cmpxchg ptr %pointer, i32 %expected, i32 %new $DEVICE_SCOPE monotonic monotonic
  %old = extractvalue { i32, i1 } %pair, 0
  ret i32 %old
}

define i32 @any3d_load_u32(ptr %pointer) {
  %value = load atomic i32, ptr %pointer $DEVICE_SCOPE monotonic, align 4
  ret i32 %value
}

define void @any3d_store_u32(ptr %pointer, i32 %value) {
  store atomic i32 %value, ptr %pointer $DEVICE_SCOPE monotonic, align 4
  ret void
}

define i32 @any3d_load_acquire_u32(ptr %pointer) {
  %value = load atomic i32, ptr %pointer $DEVICE_SCOPE acquire, align 4
  ret i32 %value
}

define void @any3d_store_release_u32(ptr %pointer, i32 %value) {
  store atomic i32 %value, ptr %pointer $DEVICE_SCOPE release, align 4
  ret void
}

define i64 @any3d_atomic_add_u64(ptr %pointer, i64 %value) {
  %old = atomicrmw add ptr %pointer, i64 %value $DEVICE_SCOPE monotonic $ATOMIC_HINTS
  ret i64 %old
}

define void @any3d_atomic_add_f32(ptr %pointer, float %value) {
  %old = atomicrmw fadd ptr %pointer, float %value $DEVICE_SCOPE monotonic $ATOMIC_HINTS
  ret void
}

define float @any3d_fma(float %a, float %b, float %c) {
  %result = call float @llvm.fma.f32(float %a, float %b, float %c)
  ret float %result
}

define float @any3d_sqrt(float %x) {
  %result = call float @llvm.sqrt.f32(float %x)
  ret float %result
}

define float @any3d_floor(float %x) {
  %result = call float @llvm.floor.f32(float %x)
  ret float %result
}

define float @any3d_from_f16(i32 %bits) {
  %low = trunc i32 %bits to i16
  %half = bitcast i16 %low to half
  %result = fpext half %half to float
  ret float %result
}

; The wave sum of targets that have no instruction for it. The loop unrolls.
define i32 @butterfly_sum(i32 %value) {
entry:
  %lane = call i32 @any3d_lane()
  br label %step
step:
  %sum = phi i32 [ %value, %entry ], [ %next_sum, %step ]
  %distance = phi i32 [ 1, %entry ], [ %next_distance, %step ]
  %partner = xor i32 %lane, %distance
  %other = call i32 @any3d_shuffle(i32 %sum, i32 %partner)
  %next_sum = add i32 %sum, %other
  %next_distance = shl i32 %distance, 1
  %more = icmp ult i32 %next_distance, $WAVE_WIDTH
  br i1 %more, label %step, label %done
done:
  ret i32 %next_sum
}

define i32 @any3d_wave_sum(i32 %value) {
  %sum = call i32 @$WAVE_SUM(i32 %value)
  ret i32 %sum
}
