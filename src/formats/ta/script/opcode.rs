//! Decodes COB instructions. Each is a word `0x100NN00V`, where `NN` is the opcode and `V` a variant, and its operands.

use crate::scene::{Error, Result};

/// An instruction that acts on a piece. Its operands are the piece and, for some, an axis.
#[derive(Clone, Copy)]
pub enum PieceOp {
    Move,
    Turn,
    Spin,
    StopSpin,
    Show,
    Hide,
    Cache,
    DontCache,
    MoveNow,
    TurnNow,
    Shade,
    DontShade,
    WaitForTurn,
    WaitForMove,
}

/// An instruction that pops two values and pushes one.
#[derive(Clone, Copy)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// This exists only in Spring.
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    LogicalAnd,
    LogicalOr,
    /// This is bitwise in Total Annihilation, and logical in Spring.
    Xor,
}

/// The operation of an instruction.
#[derive(Clone, Copy)]
pub enum Opcode {
    Piece(PieceOp),
    Binary(BinaryOp),
    Sleep,
    PushConstant,
    PushLocal,
    PushStatic,
    NewLocal,
    PopLocal,
    PopStatic,
    BitNot,
    LogicalNot,
    Rand,
    GetValue,
    GetWithArguments,
    SetValue,
    StartScript,
    CallScript,
    Jump,
    JumpIfZero,
    Return,
    Signal,
    SetSignalMask,
    /// An instruction that affects the battle and not the model. Only its effect on the stack is simulated.
    Ignored {
        pops: i32,
        pushes_zero: bool,
    },
    /// An ignored instruction whose second operand says how many values it pops.
    IgnoredWithCount {
        pushes_zero: bool,
    },
}

/// A decoded instruction.
pub struct Instruction {
    pub opcode: Opcode,
    /// The words that follow the opcode. Those that the instruction does not have are 0.
    pub operands: [i32; 2],
    /// The number of words, including the opcode.
    pub length: usize,
}

impl Instruction {
    /// Decodes the instruction that consists of `word` and the first of the words `following` it.
    pub fn decode(word: i32, following: &[i32]) -> Result<Self> {
        let Some((opcode, operand_count)) = decode_opcode(word) else {
            return Err(Error::malformed(format!("instruction {word:#010x} is unknown")));
        };
        let Some(stored) = following.get(..operand_count) else {
            return Err(Error::malformed("the code ends inside an instruction"));
        };
        let operands = std::array::from_fn(|index| stored.get(index).copied().unwrap_or(0));
        Ok(Self { opcode, operands, length: 1 + operand_count })
    }
}

/// Returns the opcode of a word, and the number of its operands.
fn decode_opcode(word: i32) -> Option<(Opcode, usize)> {
    use self::{BinaryOp::*, Opcode::*, PieceOp::*};
    if word >> 20 != 0x100 {
        return None;
    }
    let number = (word >> 12) & 0xFF;
    let variant = word & 7;
    let ignored = |pops| Ignored { pops, pushes_zero: false };
    let ignored_query = |pops| Ignored { pops, pushes_zero: true };
    Some(match (number, variant) {
        (0x01, _) => (Piece(Move), 2),
        (0x02, _) => (Piece(Turn), 2),
        (0x03, _) => (Piece(Spin), 2),
        (0x04, _) => (Piece(StopSpin), 2),
        (0x05, _) => (Piece(Show), 1),
        (0x06, _) => (Piece(Hide), 1),
        (0x07, _) => (Piece(Cache), 1),
        (0x08, _) => (Piece(DontCache), 1),
        (0x09, _) => (ignored(2), 1), // unnamed
        (0x0A, _) => (ignored(0), 1), // dont-shadow
        (0x0B, _) => (Piece(MoveNow), 2),
        (0x0C, _) => (Piece(TurnNow), 2),
        (0x0D, _) => (Piece(Shade), 1),
        (0x0E, _) => (Piece(DontShade), 1),
        (0x0F, _) => (ignored(1), 1), // emit-sfx
        (0x11, _) => (Piece(WaitForTurn), 2),
        (0x12, _) => (Piece(WaitForMove), 2),
        (0x13, _) => (Sleep, 0),
        (0x21, 1) => (PushConstant, 1),
        (0x21, 2) => (PushLocal, 1),
        (0x21, _) => (PushStatic, 1),
        (0x22, _) => (NewLocal, 0),
        (0x23, 2) => (PopLocal, 1),
        (0x23, _) => (PopStatic, 1),
        (0x24, _) => (ignored(1), 0), // discard
        (0x31, _) => (Binary(Add), 0),
        (0x32, _) => (Binary(Subtract), 0),
        (0x33, _) => (Binary(Multiply), 0),
        (0x34, 1) => (Binary(Remainder), 0),
        (0x34, _) => (Binary(Divide), 0),
        (0x35, _) => (Binary(BitAnd), 0),
        (0x36, _) => (Binary(BitOr), 0),
        (0x37, _) => (Binary(BitXor), 0),
        (0x38, _) => (BitNot, 0),
        (0x41, _) => (Rand, 0),
        (0x42, _) => (GetValue, 0),
        (0x43, _) => (GetWithArguments, 0),
        (0x44, _) => (ignored_query(1), 0), // is-carrying
        (0x45, _) => (ignored_query(0), 0), // carrier id
        (0x51, _) => (Binary(Less), 0),
        (0x52, _) => (Binary(LessOrEqual), 0),
        (0x53, _) => (Binary(Greater), 0),
        (0x54, _) => (Binary(GreaterOrEqual), 0),
        (0x55, _) => (Binary(Equal), 0),
        (0x56, _) => (Binary(NotEqual), 0),
        (0x57, _) => (Binary(LogicalAnd), 0),
        (0x58, _) => (Binary(LogicalOr), 0),
        (0x59, _) => (Binary(Xor), 0),
        (0x5A, _) => (LogicalNot, 0),
        (0x61, _) => (StartScript, 2),
        (0x62, _) => (CallScript, 2),
        (0x63, _) => (IgnoredWithCount { pushes_zero: false }, 2), // unnamed
        (0x64, _) => (Jump, 1),
        (0x65, _) => (Return, 0),
        (0x66, _) => (JumpIfZero, 1),
        (0x67, _) => (Signal, 0),
        (0x68, _) => (SetSignalMask, 0),
        (0x71, _) => (ignored(1), 1),                             // explode
        (0x72, _) => (ignored_query(1), 1),                       // play-sound
        (0x73, _) => (IgnoredWithCount { pushes_zero: true }, 2), // mission command
        (0x82, _) => (SetValue, 0),
        (0x83, _) => (ignored(3), 0), // attach-unit
        (0x84, _) => (ignored(1), 0), // drop-unit
        _ => return None,
    })
}
