package main

import "strconv"

func appendPush(dst []byte, b batch) []byte {
	dst = append(dst, `{"mutations":[`...)
	for i, m := range b.mutations {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendAll(dst, `{"id":"`, m.id, `","replica":"`, b.replica, `","sequence":`)
		dst = strconv.AppendInt(dst, int64(b.sequence+i), 10)
		dst = appendAll(dst, `,"collection":"items","entity":"`, m.entity)
		if m.base == 0 {
			dst = append(dst, `","kind":"create"`...)
		} else {
			dst = strconv.AppendInt(append(dst, `","kind":"update","base_version":`...), int64(m.base), 10)
		}
		dst = append(appendOperations(append(dst, `,"operations":[`...), m), "]}"...)
	}
	return append(dst, "]}"...)
}

func appendOperations(dst []byte, m mutation) []byte {
	count := max(m.fields, 1)
	length := len(m.value) / count
	for i := range count {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, `{"op":"set","field":"`...)
		if m.fields > 0 {
			dst = appendFieldName(dst, m.firstField+i)
		} else {
			dst = append(dst, "value"...)
		}
		dst = append(dst, `","value":"`...)
		dst = append(dst, m.value[i*length:][:length]...)
		dst = append(dst, `"}`...)
	}
	return dst
}
