//! Whole kernels whose results have closed forms.

use any3d_amd_interpreter::{Interpreter, POISON};

use crate::TARGETS;
use crate::compiler::compile;
use crate::machine::{Shape, dispatch, line, run};

#[test]
fn each_lane_of_a_grid_with_partial_groups_runs_once() {
    let mut body = String::new();
    for (axis, size) in [("x", 8), ("y", 4), ("z", 3)] {
        body += &format!(
            "%l{axis} = call i32 @llvm.amdgcn.workitem.id.{axis}()
            %g{axis} = call i32 @llvm.amdgcn.workgroup.id.{axis}()
            %f{axis} = mul i32 %g{axis}, {size}
            %p{axis} = add i32 %f{axis}, %l{axis}\n"
        );
    }
    body += "%cell = getelementptr [9 x [21 x i32]], ptr addrspace(1) %data, i32 %pz, i32 %py, i32 %px
        atomicrmw add ptr addrspace(1) %cell, i32 1 monotonic";
    for target in TARGETS {
        let mut visits = vec![0_u32; 21 * 9 * 7];
        run(target, &body, Shape { grid: [21, 9, 7], group: [8, 4, 3] }, &mut visits).unwrap();
        assert!(visits.iter().all(|&count| count == 1), "{target}");
    }
}

#[test]
fn each_lane_has_scratch_memory_of_its_own() {
    let body = "%array = alloca [101 x i32], addrspace(5)
        br label %fill
    fill:
        %i = phi i32 [0, %entry], [%next, %fill]
        %slot = getelementptr i32, ptr addrspace(5) %array, i32 %i
        %product = mul i32 %i, %x
        store volatile i32 %product, ptr addrspace(5) %slot
        %next = add i32 %i, 1
        %more = icmp ult i32 %next, 100
        br i1 %more, label %fill, label %done
    done:
        %pick = urem i32 %x, 101
        %picked = getelementptr i32, ptr addrspace(5) %array, i32 %pick
        %value = load volatile i32, ptr addrspace(5) %picked
        store i32 %value, ptr addrspace(1) %own";
    let expected: Vec<_> = (0..200).map(|x| if x % 101 == 100 { POISON } else { x % 101 * x }).collect();
    for target in TARGETS {
        let mut data = vec![0_u32; 200];
        run(target, body, line(1, 200), &mut data).unwrap();
        assert_eq!(data, expected, "{target}");
    }
}

#[test]
fn a_flat_address_reaches_each_memory() {
    let body = "%private = alloca i32, addrspace(5)
        %local = getelementptr i32, ptr addrspace(3) @shared, i32 %x
        store volatile i32 10, ptr addrspace(5) %private
        store volatile i32 20, ptr addrspace(3) %local
        %a = addrspacecast ptr addrspace(5) %private to ptr
        %b = addrspacecast ptr addrspace(3) %local to ptr
        %c = addrspacecast ptr addrspace(1) %own to ptr
        %odd = trunc i32 %x to i1
        %late = icmp uge i32 %x, 50
        %ab = select i1 %odd, ptr %a, ptr %b
        %any = select i1 %late, ptr %c, ptr %ab
        %value = load volatile i32, ptr %any
        %more = add i32 %value, 1
        store i32 %more, ptr addrspace(1) %own";
    let expected: Vec<_> = (0..64).map(|x| if x >= 50 { 31 } else { [21, 11][x % 2] }).collect();
    for target in TARGETS {
        let mut data = [30_u32; 64];
        run(target, body, line(1, 64), &mut data).unwrap();
        assert_eq!(data[..], expected, "{target}");
    }
}

/// Each lane takes the number of its mirror image in the group.
pub fn reversal(barrier: &str) -> String {
    format!(
        "%mine = getelementptr i32, ptr addrspace(3) @shared, i32 %x
        store volatile i32 %x, ptr addrspace(3) %mine
        {barrier}
        %mirror = sub i32 255, %x
        %other = getelementptr i32, ptr addrspace(3) @shared, i32 %mirror
        %value = load volatile i32, ptr addrspace(3) %other
        store i32 %value, ptr addrspace(1) %own"
    )
}

#[test]
fn a_barrier_orders_the_waves_of_a_group() {
    for target in TARGETS {
        let mut data = [0_u32; 256];
        run(target, &reversal("call void @llvm.amdgcn.s.barrier()"), line(40, 256), &mut data).unwrap();
        assert!(data.into_iter().eq((0..256).rev()), "{target}");
    }
}

#[test]
fn atomics_on_lds_lose_no_update() {
    let body = "%mine = getelementptr i32, ptr addrspace(3) @shared, i32 %x
        store i32 0, ptr addrspace(3) %mine
        call void @llvm.amdgcn.s.barrier()
        %second = getelementptr i32, ptr addrspace(3) @shared, i32 1
        %third = getelementptr i32, ptr addrspace(3) @shared, i32 2
        %fourth = getelementptr i32, ptr addrspace(3) @shared, i32 3
        %signed = sub i32 100, %x
        atomicrmw add ptr addrspace(3) @shared, i32 %x monotonic
        atomicrmw min ptr addrspace(3) %second, i32 %signed monotonic
        atomicrmw fadd ptr addrspace(3) %third, float 0.5 monotonic
        cmpxchg ptr addrspace(3) %fourth, i32 0, i32 77 monotonic monotonic
        call void @llvm.amdgcn.s.barrier()
        %value = load volatile i32, ptr addrspace(3) %mine
        store i32 %value, ptr addrspace(1) %own";
    for target in TARGETS {
        let mut data = [0_i32; 256];
        run(target, body, line(1, 256), &mut data).unwrap();
        assert_eq!(data[..4], [255 * 128, -155, 128.0_f32.to_bits() as i32, 77], "{target}");
    }
}

/// Each group takes a ticket, waits for its turn, and writes down its number.
const RELAY: &str = "%ticket = atomicrmw add ptr addrspace(1) %data, i32 1 monotonic
        %turn = getelementptr i32, ptr addrspace(1) %data, i32 1
        br label %wait
    wait:
        call void @llvm.amdgcn.s.sleep(i32 1)
        %now = load atomic i32, ptr addrspace(1) %turn acquire, align 4
        %is_mine = icmp eq i32 %now, %ticket
        br i1 %is_mine, label %go, label %wait
    go:
        %entry_in_log = getelementptr [2 x i32], ptr addrspace(1) %data, i32 1, i32 %ticket
        store i32 %group, ptr addrspace(1) %entry_in_log
        %next = add i32 %ticket, 1
        store atomic i32 %next, ptr addrspace(1) %turn release, align 4";

#[test]
fn groups_can_wait_for_lower_tickets_in_an_order_that_the_seed_decides() {
    for target in TARGETS {
        let mut image = compile(target, RELAY);
        let [first, again, other] = [1, 1, 2].map(|seed| {
            let mut data = [0_u32; 102];
            dispatch(&mut Interpreter::new(target, seed).unwrap(), &mut image, line(100, 1), &mut data)
                .unwrap();
            assert_eq!(data[..2], [100, 100], "{target}");
            data
        });
        assert!(first == again && first != other && !first[2..].is_sorted(), "{target}");
    }
}

#[test]
fn new_code_at_an_old_address_is_decoded_anew() {
    let mut interpreter = Interpreter::new("gfx1100", 0).unwrap();
    let mut memory = vec![0; 4096];
    for value in [1000, 2000] {
        let image = compile("gfx1100", &format!("store i32 {value}, ptr addrspace(1) %own"));
        memory[..image.len()].copy_from_slice(&image);
        let mut data = [0_u32];
        dispatch(&mut interpreter, &mut memory, line(1, 1), &mut data).unwrap();
        assert_eq!(data, [value]);
    }
}

#[test]
fn a_raw_buffer_is_global_memory_with_a_bound() {
    let body = "%buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %data, i16 0, i64 40, i32 0)
        %offset = mul i32 %x, 4
        call void @llvm.amdgcn.raw.ptr.buffer.store(i32 %x, ptr addrspace(8) %buffer, i32 %offset, i32 0, i32 0)";
    for target in TARGETS {
        let mut data = [0_u32; 11];
        run(target, body, line(1, 10), &mut data).unwrap();
        assert_eq!(data, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0], "{target}");
        let fault = run(target, body, line(1, 11), &mut data).unwrap_err();
        assert!(fault.to_string().contains("outside the buffer's 40 bytes, in lane 10"), "{target}: {fault}");
    }
}

#[test]
fn the_descriptor_can_flush_denormals_and_so_allow_a_factor() {
    let body = r#"%a = load float, ptr addrspace(1) %own
        %r = call float asm "v_add_f32 $0, $1, $1 mul:4", "=v,v"(float %a)
        store float %r, ptr addrspace(1) %own"#;
    for target in TARGETS {
        let mut image = compile(target, body);
        // These bits of `COMPUTE_PGM_RSRC1` keep denormals and select IEEE mode.
        image[50] &= !0b1000_0011;
        let mut data = [1.5_f32, 1e-38];
        dispatch(&mut Interpreter::new(target, 0).unwrap(), &mut image, line(1, 2), &mut data).unwrap();
        assert_eq!(data, [12.0, 0.0], "{target}");
    }
}
