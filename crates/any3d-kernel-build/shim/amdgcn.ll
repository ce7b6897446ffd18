; AMD's part of the device shim.

define i32 @any3d_lane() {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  ret i32 %lane
}

define i32 @any3d_group() {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  ret i32 %group
}

define void @any3d_barrier() {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

define void @any3d_wave_barrier() {
  fence syncscope("wavefront") release
  call void @llvm.amdgcn.wave.barrier()
  fence syncscope("wavefront") acquire
  ret void
}

define i64 @any3d_ballot(i32 %vote) {
  %bit = icmp ne i32 %vote, 0
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 %bit)
  ret i64 %mask
}

define i32 @any3d_shuffle(i32 %value, i32 %source) {
  %lane = urem i32 %source, $WAVE_WIDTH
  %offset = shl i32 %lane, 2
  %result = call i32 @llvm.amdgcn.ds.bpermute(i32 %offset, i32 %value)
  ret i32 %result
}

define i32 @any3d_uniform(i32 %value) {
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %value)
  ret i32 %first
}

define i32 @any3d_opaque(i32 %value) {
  %same = call i32 asm "", "=s,0"(i32 %value) memory(none) nounwind willreturn
  ret i32 %same
}

define void @any3d_pause() {
  call void @llvm.amdgcn.s.sleep(i32 1)
  ret void
}

define float @any3d_fast_exp2(float %x) {
  %result = call float @llvm.amdgcn.exp2.f32(float %x)
  ret float %result
}

define float @any3d_fast_log2(float %x) {
  %result = call float @llvm.amdgcn.log.f32(float %x)
  ret float %result
}

define float @any3d_fast_recip(float %x) {
  %result = call float @llvm.amdgcn.rcp.f32(float %x)
  ret float %result
}

define float @any3d_fast_rsqrt(float %x) {
  %result = call float @llvm.amdgcn.rsq.f32(float %x)
  ret float %result
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 $CODE_OBJECT_VERSION}
