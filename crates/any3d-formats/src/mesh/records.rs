//! The parts of binary mesh records.

pub(super) fn push_floats(bytes: &mut Vec<u8>, floats: [f32; 3]) {
    push_indices(bytes, floats.map(f32::to_bits));
}

pub(super) fn push_indices(bytes: &mut Vec<u8>, indices: [u32; 3]) {
    bytes.extend_from_slice(indices.map(u32::to_le_bytes).as_flattened());
}
