package loopback

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFreeAddressCanBeListenedOnAndDialled(t *testing.T) {
	address, err := FreeAddress()
	require.NoError(t, err)
	listener, err := ListenOn(address)
	require.NoError(t, err)
	defer listener.Close()
	conn, err := Dial(t.Context(), address)
	require.NoError(t, err)
	assert.NoError(t, conn.Close())
}

func TestOnlyLoopbackAddressesPassTheCheck(t *testing.T) {
	for _, address := range []string{":8080", "0.0.0.0:8080", "198.18.0.1:8080", "localhost:8080", "127.0.0.1"} {
		assert.EqualError(t, check(address), `"`+address+`" is not a loopback address with a port`)
	}
}
