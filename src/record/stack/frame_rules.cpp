// The formats are those of DWARF 5, section 6.4, and of the Linux Standard Base's "Exception
// Frames".

#include "record/stack/frame_rules.h"

#include <algorithm>
#include <cstring>

namespace waitscope::record {
namespace {

using Cfa = FrameRule::Cfa;
using Fp = FrameRule::Fp;
using processor::fp_register;
using processor::return_register;
using processor::sp_register;

struct Bytes {
    template <class T>
    T fixed() {
        T value;
        std::memcpy(&value, at, sizeof(T));
        at += sizeof(T);
        return value;
    }

    uint8_t byte() { return *at++; }
    uint64_t uleb() { return leb(false); }
    int64_t sleb() { return static_cast<int64_t>(leb(true)); }

    uint64_t leb(bool is_signed) {
        uint64_t value = 0;
        unsigned shift = 0;
        for (bool more = true; more && shift < 64; shift += 7) {
            more = (*at & 0x80) != 0;
            value |= uint64_t{byte() & 0x7fU} << shift;
        }
        const bool is_negative = is_signed && shift < 64 && (at[-1] & 0x40) != 0;
        return is_negative ? value | ~uint64_t{0} << shift : value;
    }

    // Without the base that the encoding's upper half names.
    uint64_t encoded(uint8_t encoding) {
        switch (encoding & 0x0f) {
        case 0x01:
            return uleb();
        case 0x02:
        case 0x0a:
            return fixed<uint16_t>();
        case 0x03:
            return fixed<uint32_t>();
        case 0x09:
            return sleb();
        case 0x0b:
            return int64_t{fixed<int32_t>()};
        default:
            return fixed<uint64_t>();
        }
    }

    // A length, and then that many bytes.
    Bytes block() {
        const uint64_t size = uleb();
        at += size;
        return {at - size, at};
    }

    const uint8_t* at;
    const uint8_t* end = nullptr;
};

Bytes entry_at(const uint8_t* start) {
    Bytes entry{start};
    const auto length = entry.fixed<uint32_t>();
    entry.end = entry.at + length;
    return entry;
}

struct CommonEntry {
    explicit CommonEntry(const uint8_t* start) : instructions(entry_at(start)) {
        Bytes& in = instructions;
        in.at += sizeof(uint32_t) + 1;  // Its id and version.
        const auto* augmentation = reinterpret_cast<const char*>(in.at);
        in.at += std::strlen(augmentation) + 1;
        code_unit = in.uleb();
        data_unit = in.sleb();
        in.uleb();
        has_augmentation = *augmentation == 'z';
        Bytes data = has_augmentation ? in.block() : Bytes{};
        for (const char* letter = augmentation; has_augmentation && *letter != '\0'; ++letter) {
            if (*letter == 'R') {
                address_encoding = data.byte();
            } else if (*letter == 'L') {
                data.byte();
            } else if (*letter == 'P') {
                data.encoded(data.byte());
            }
        }
    }

    Bytes instructions;
    uint64_t code_unit;
    int64_t data_unit;
    uint8_t address_encoding = 0;
    bool has_augmentation;
};

// Runs a function's instructions up to an address, keeping only what FrameRule can hold.
class Interpreter {
public:
    Interpreter(const CommonEntry& common, uintptr_t function, uintptr_t target)
        : common_(common), location_(function), target_(target) {
        rule_.function = function;
    }

    FrameRule run(Bytes own_instructions) {
        for (Bytes in : {common_.instructions, own_instructions}) {
            while (in.at < in.end && location_ <= target_ && is_understood_) {
                execute(in);
            }
        }
        rule_.cfa = is_outermost_ ? Cfa::Outermost : rule_.cfa;
        rule_.cfa = is_understood_ ? rule_.cfa : Cfa::Unknown;
        return rule_;
    }

private:
    void execute(Bytes& in) {
        const uint8_t code = in.byte();
        const uint8_t operand = code & 0x3f;
        if (code >> 6 == 1) {  // advance_loc
            location_ += operand * common_.code_unit;
        } else if (code >> 6 == 2) {  // offset
            save(operand, Fp::StoredAtCfa, scaled(in.uleb()));
        } else if (code >> 6 == 3) {  // restore
            save(operand, Fp::Kept);
        } else if (!move(code, in) && !define_cfa(code, in) && !define_register(code, in)) {
            is_understood_ = false;
        }
    }

    bool move(uint8_t code, Bytes& in) {
        switch (code) {
        case 0x00:  // nop
        case 0x2d:  // AARCH64_negate_ra_state: every return address loses its signature anyway
            return true;
        case 0x02:  // advance_loc1, 2 and 4
            location_ += in.byte() * common_.code_unit;
            return true;
        case 0x03:
            location_ += in.fixed<uint16_t>() * common_.code_unit;
            return true;
        case 0x04:
            location_ += in.fixed<uint32_t>() * common_.code_unit;
            return true;
        case 0x0a:  // remember_state
            remembered_[depth_ % most_remembered] = rule_;
            return ++depth_ <= most_remembered;
        case 0x0b:  // restore_state
            rule_ = remembered_[(depth_ - 1) % most_remembered];
            return depth_-- > 0;
        case 0x2e:  // GNU_args_size
            in.uleb();
            return true;
        default:
            return false;
        }
    }

    bool define_cfa(uint8_t code, Bytes& in) {
        if (code == 0x0c || code == 0x0d || code == 0x12) {  // def_cfa, _register, _sf
            const uint64_t base = in.uleb();
            const Cfa unless_sp = base == fp_register ? Cfa::FromFp : Cfa::Unknown;
            rule_.cfa = base == sp_register ? Cfa::FromSp : unless_sp;
        }
        if (code == 0x0c || code == 0x0e) {  // def_cfa, _offset
            rule_.cfa_offset = static_cast<int32_t>(in.uleb());
        } else if (code == 0x12 || code == 0x13) {  // def_cfa_sf, _offset_sf
            rule_.cfa_offset = scaled(in.sleb());
        } else if (code == 0x0f) {
            define_cfa_by(in.block());
        }
        return (code >= 0x0c && code <= 0x0f) || code == 0x12 || code == 0x13;
    }

    // Compilers write two expressions: one for aligned stacks, and one for the PLT.
    void define_cfa_by(Bytes expression) {
        const uint8_t base = expression.byte();
        rule_.cfa_offset = static_cast<int32_t>(expression.sleb());
        const uint8_t next = expression.byte();
        rule_.cfa = Cfa::Unknown;
        if (base == from_register + fp_register && next == dereference &&
            expression.at == expression.end) {
            rule_.cfa = Cfa::StoredAtFp;
        } else if (base == from_register + sp_register && next == from_register + return_register) {
            rule_.cfa = Cfa::FromSp;
            rule_.cfa_offset += target_ % 16 >= 11 ? 8 : 0;
        }
    }

    bool define_register(uint8_t code, Bytes& in) {
        const uint64_t number = in.uleb();
        switch (code) {
        case 0x05:  // offset_extended, and _sf
            return save(number, Fp::StoredAtCfa, scaled(in.uleb()));
        case 0x11:
            return save(number, Fp::StoredAtCfa, scaled(in.sleb()));
        case 0x06:  // restore_extended, same_value
        case 0x08:
            return save(number, Fp::Kept);
        case 0x07:  // undefined
            is_outermost_ |= number == return_register;
            return save(number, Fp::Lost);
        case 0x09:  // register
            in.uleb();
            return save(number, Fp::Lost) && number != return_register;
        case 0x10: {  // expression
            Bytes expression = in.block();
            const bool is_at_fp = expression.byte() == from_register + fp_register;
            return save(number, is_at_fp ? Fp::StoredAtFp : Fp::Lost,
                        static_cast<int32_t>(expression.sleb()));
        }
        default:
            return false;
        }
    }

    bool save(uint64_t number, Fp where, int32_t offset = 0) {
        if (number == fp_register) {
            rule_.fp = where;
            rule_.fp_offset = offset;
        } else if (number == return_register) {
            rule_.return_offset =
                where == Fp::StoredAtCfa ? offset : processor::first_return_offset;
        }
        return true;
    }

    int32_t scaled(uint64_t units) const {
        return static_cast<int32_t>(static_cast<int64_t>(units) * common_.data_unit);
    }

    static constexpr uint8_t from_register = 0x70;  // DW_OP_breg0
    static constexpr uint8_t dereference = 0x06;
    static constexpr size_t most_remembered = 4;

    const CommonEntry& common_;
    uintptr_t location_;
    const uintptr_t target_;
    FrameRule rule_;
    FrameRule remembered_[most_remembered];
    size_t depth_ = 0;
    bool is_outermost_ = false;
    bool is_understood_ = true;
};

// Both are relative to the index's start.
struct IndexRow {
    int32_t function;
    int32_t entry;
};

const IndexRow* search(const uint8_t* index, uintptr_t address) {
    constexpr uint8_t rows_of_int32 = 0x3b;
    if (index == nullptr || index[0] != 1 || index[3] != rows_of_int32) {
        return nullptr;
    }
    Bytes in{index + 4};
    in.encoded(index[1]);
    const uint64_t count = in.encoded(index[2]);
    const auto* rows = reinterpret_cast<const IndexRow*>(in.at);
    const auto offset = static_cast<int64_t>(address - reinterpret_cast<uintptr_t>(index));
    const IndexRow* after = std::partition_point(
        rows, rows + count, [&](IndexRow row) { return row.function <= offset; });
    return after == rows ? nullptr : after - 1;
}

}  // namespace

FrameRule find_frame_rule(const uint8_t* frame_index, uintptr_t address) {
    const IndexRow* row = search(frame_index, address);
    if (row == nullptr) {
        return {address};
    }
    Bytes in = entry_at(frame_index + row->entry);
    const uint8_t* const link = in.at;
    const CommonEntry common(link - in.fixed<uint32_t>());
    const auto function = reinterpret_cast<uintptr_t>(frame_index + row->function);
    in.encoded(common.address_encoding);
    if (address - function >= in.encoded(common.address_encoding)) {
        return {address};
    }
    if (common.has_augmentation) {
        in.block();
    }
    return Interpreter(common, function, address).run(in);
}

}  // namespace waitscope::record
