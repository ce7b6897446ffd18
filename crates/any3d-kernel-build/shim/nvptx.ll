; NVIDIA's part of the device shim.

define i32 @any3d_lane() {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  ret i32 %lane
}

define i32 @any3d_group() {
  %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  ret i32 %group
}

define void @any3d_barrier() {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

define void @any3d_wave_barrier() {
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
  ret void
}

define i64 @any3d_ballot(i32 %vote) {
  %bit = icmp ne i32 %vote, 0
  %mask = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %bit)
  %wide = zext i32 %mask to i64
  ret i64 %wide
}

define i32 @any3d_shuffle(i32 %value, i32 %source) {
  %result = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %value, i32 %source, i32 31)
  ret i32 %result
}

define i32 @any3d_uniform(i32 %value) {
  %first = call i32 @any3d_shuffle(i32 %value, i32 0)
  ret i32 %first
}

; From sm_80 on.
define i32 @redux_sum(i32 %value) {
  %sum = call i32 @llvm.nvvm.redux.sync.add(i32 %value, i32 -1)
  ret i32 %sum
}

define i32 @any3d_opaque(i32 %value) {
  %same = call i32 asm "mov.u32 $0, $1;", "=r,r"(i32 %value) memory(none) nounwind willreturn
  ret i32 %same
}

define void @any3d_pause() {
  call void @llvm.nvvm.nanosleep(i32 20)
  ret void
}

define float @any3d_fast_exp2(float %x) {
  %result = call float @llvm.nvvm.ex2.approx.ftz.f32(float %x)
  ret float %result
}

define float @any3d_fast_log2(float %x) {
  %result = call float @llvm.nvvm.lg2.approx.ftz.f(float %x)
  ret float %result
}

define float @any3d_fast_recip(float %x) {
  %result = call float @llvm.nvvm.rcp.approx.ftz.f(float %x)
  ret float %result
}

define float @any3d_fast_rsqrt(float %x) {
  %result = call float @llvm.nvvm.rsqrt.approx.ftz.f(float %x)
  ret float %result
}
