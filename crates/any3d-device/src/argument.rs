//! What a kernel may take as an argument.

/// Names the device whose memory a view points to. The runtime hands these out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Owner(pub u64);

/// A value that means the same on the host and on a GPU. Declare new ones with [`arguments!`](crate::arguments).
///
/// # Safety
/// The type has a fixed layout, reaches memory only through views, and `belongs_to` asks every one of them.
pub unsafe trait Argument: Copy + Send + Sync {
    /// A hash of the layout, which tells a GPU image built from other source apart from the right one.
    const LAYOUT: u64;

    /// Whether all memory that this value points to is `owner`'s.
    fn belongs_to(&self, _owner: Owner) -> bool {
        true
    }
}

/// Hashes a name and some numbers (FNV-1a) at compile time.
pub const fn fingerprint(name: &str, numbers: &[u64]) -> u64 {
    let name = name.as_bytes();
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    let mut at = 0;
    while at < name.len() + numbers.len() {
        let next = if at < name.len() { name[at] as u64 } else { numbers[at - name.len()] };
        hash = (hash ^ next).wrapping_mul(0x0100_0000_01b3);
        at += 1;
    }
    hash
}

macro_rules! scalar_arguments {
    ($($scalar:ty),*) => {$(
        // SAFETY: a scalar points to nothing.
        unsafe impl Argument for $scalar {
            const LAYOUT: u64 = fingerprint(stringify!($scalar), &[size_of::<Self>() as u64]);
        }
    )*};
}

scalar_arguments!(bool, u8, i8, u16, i16, u32, i32, u64, i64, usize, f32, f64);

// SAFETY: an array has a fixed layout, and each item is asked.
unsafe impl<T: Argument, const N: usize> Argument for [T; N] {
    const LAYOUT: u64 = fingerprint("array", &[T::LAYOUT, N as u64]);

    fn belongs_to(&self, owner: Owner) -> bool {
        self.iter().all(|item| item.belongs_to(owner))
    }
}

/// Declares a struct, or an enum without fields, as an [`Argument`].
#[macro_export]
macro_rules! arguments {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident $(<$lifetime:lifetime $(, $generic:ident: $bound:path)*>)? {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $type:ty,)*
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy)]
        #[repr(C)]
        $visibility struct $name $(<$lifetime $(, $generic: $bound)*>)? {
            $($(#[$field_attribute])* $field_visibility $field: $type,)*
        }

        #[allow(unsafe_code)]
        // SAFETY: the struct is `repr(C)`, and each field is an argument that is asked in turn.
        unsafe impl $(<$lifetime $(, $generic: $bound)*>)? $crate::Argument
            for $name $(<$lifetime $(, $generic)*>)?
        {
            const LAYOUT: u64 = $crate::fingerprint(
                concat!($(stringify!($field), " "),*),
                &[$(::core::mem::offset_of!(Self, $field) as u64, <$type as $crate::Argument>::LAYOUT),*],
            );

            fn belongs_to(&self, owner: $crate::Owner) -> bool {
                true $(&& $crate::Argument::belongs_to(&self.$field, owner))*
            }
        }
    };
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $name:ident { $($(#[$variant_attribute:meta])* $variant:ident,)* }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u32)]
        $visibility enum $name { $($(#[$variant_attribute])* $variant,)* }

        #[allow(unsafe_code)]
        // SAFETY: the enum is a `u32`.
        unsafe impl $crate::Argument for $name {
            const LAYOUT: u64 = $crate::fingerprint(concat!($(stringify!($variant), " "),*), &[]);
        }
    };
}
