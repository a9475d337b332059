//! What the tokenizers of text formats share. Their grammars differ, so each has its own.

/// Takes the bytes before the first that `stop`s it off the front of `rest`.
#[inline(always)]
pub fn take_until<'a>(rest: &mut &'a [u8], stop: impl Fn(u8) -> bool) -> &'a [u8] {
    let (taken, after) = rest.split_at(rest.iter().position(|&byte| stop(byte)).unwrap_or(rest.len()));
    *rest = after;
    taken
}
