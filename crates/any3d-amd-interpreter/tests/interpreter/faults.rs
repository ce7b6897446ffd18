//! Planted faults stop the run, with a message that says what and where.

use any3d_amd_interpreter::Interpreter;

use crate::TARGETS;
use crate::kernels::reversal;
use crate::machine::{line, run};

/// Runs one group on 256 words.
fn expect_fault(targets: &[&str], body: &str, lanes: u32, parts: &[&str]) {
    for target in targets {
        let message = run(target, body, line(1, lanes), &mut [0_u32; 256]).expect_err(target).to_string();
        assert!(parts.iter().all(|part| message.contains(part)), "{target}: {message}");
    }
}

fn assembly(text: &str) -> String {
    format!(r#"call void asm sideeffect "{text}", ""()"#)
}

#[test]
fn an_access_past_a_buffer_names_its_place() {
    let parts = ["outside", "in lane 0", "`global_store_", "at offset 0x", "of group [0, 0, 0]"];
    expect_fault(&TARGETS, "store i32 1, ptr addrspace(1) %own", 257, &parts);
    expect_fault(
        &TARGETS,
        "store i64 1, ptr addrspace(1) %own, align 4",
        256,
        &["runs outside the allocation"],
    );
    let scalar = "%far = getelementptr i32, ptr addrspace(1) %data, i32 -4096
        %value = load i32, ptr addrspace(1) %far
        store i32 %value, ptr addrspace(1) %own";
    expect_fault(&TARGETS, scalar, 1, &["outside", "`s_load_"]);
}

#[test]
fn an_access_past_lds_or_scratch_fails() {
    let lds = "%word = getelementptr i32, ptr addrspace(3) @shared, i32 %x
        store volatile i32 1, ptr addrspace(3) %word";
    expect_fault(&TARGETS, lds, 257, &["outside the group's 1024 bytes of LDS"]);
    let scratch = "%array = alloca [40 x i32], addrspace(5)
        %word = getelementptr i32, ptr addrspace(5) %array, i32 %x
        store volatile i32 1, ptr addrspace(5) %word";
    expect_fault(&TARGETS, scratch, 64, &["bytes of scratch"]);
}

#[test]
fn a_missing_barrier_is_a_race() {
    expect_fault(&TARGETS, &reversal(""), 256, &["a race on LDS"]);
}

#[test]
fn a_barrier_that_a_wave_skips_fails() {
    let body = "%early = icmp ult i32 %x, 64
        br i1 %early, label %sync, label %done
    sync:
        call void @llvm.amdgcn.s.barrier()
        store i32 1, ptr addrspace(1) %own
        br label %done
    done:";
    expect_fault(&TARGETS, body, 128, &["a barrier cannot complete"]);
}

#[test]
fn a_spin_lock_among_lanes_never_ends() {
    let body = "br label %spin
    spin:
        %attempt = cmpxchg ptr addrspace(1) %data, i32 0, i32 1 acquire monotonic
        %has_lock = extractvalue {i32, i1} %attempt, 1
        br i1 %has_lock, label %locked, label %spin
    locked:
        store atomic i32 0, ptr addrspace(1) %data release, align 4";
    expect_fault(&["gfx942", "gfx1100"], body, 64, &["a wave never ends"]);
}

#[test]
fn an_endless_loop_fails() {
    expect_fault(&["gfx1201"], &assembly("s_branch -1"), 64, &["a wave never ends", "`s_branch"]);
}

#[test]
fn a_trap_fails() {
    expect_fault(&TARGETS, "call void @llvm.trap()", 1, &["trapped", "`s_trap 2`"]);
}

#[test]
fn what_is_not_modelled_names_itself() {
    expect_fault(
        &TARGETS,
        &assembly("v_cubeid_f32 v0, v0, v0, v0"),
        1,
        &["unknown instruction", "`v_cubeid_f32"],
    );
    expect_fault(&TARGETS, &assembly("v_mad_u32_u24 v0, v0, v0, v0 clamp"), 1, &["unknown modifier `clamp`"]);
    expect_fault(&TARGETS, &assembly("v_mov_b32 v200, 0"), 1, &["v200 is not among"]);
    assert!(Interpreter::new("gfx1030", 0).is_err_and(|fault| fault.to_string().contains("gfx1030")));
}

#[test]
fn an_interpreter_can_move_to_another_thread() {
    let interpreter = Interpreter::new("gfx942", 0).unwrap();
    assert_eq!(std::thread::spawn(move || interpreter.instructions()).join().unwrap(), 0);
}
