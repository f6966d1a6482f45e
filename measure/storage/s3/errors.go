package s3

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/weighbridge/weighbridge/measure/storage"
)

var (
	errMissing  = storage.Errorf(storage.StatusMissing, "does not exist; check the bucket and the key")
	errReplaced = storage.Errorf(storage.StatusChanged, "was replaced or removed while it was being read; weigh it again")
)

// classify turns an error of the SDK into a *storage.Error. It uses only the HTTP status and the error
// code, since the store's own message may repeat the access key.
func classify(ctx context.Context, err error) error {
	var code string
	var status int
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		code = api.ErrorCode()
	}
	if response, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && response.Response != nil {
		status = response.HTTPStatusCode()
	}
	network, unreachable := errors.AsType[*net.OpError](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case code == "InvalidObjectState":
		return storage.Errorf(storage.StatusArchived, "is archived, as in Glacier; restore it first")
	case code == "NoSuchBucket":
		return storage.Errorf(storage.StatusMissing, "is in a bucket that does not exist")
	case status == http.StatusNotFound:
		return errMissing
	case status == http.StatusPreconditionFailed, status == http.StatusRequestedRangeNotSatisfiable:
		return errReplaced
	case status == http.StatusMovedPermanently, code == "AuthorizationHeaderMalformed":
		return storage.Errorf(storage.StatusUnreadable, "is in a bucket of another region; set AWS_REGION")
	case code == "SignatureDoesNotMatch", code == "InvalidAccessKeyId", code == "ExpiredToken":
		return storage.Errorf(storage.StatusDenied, "access denied (%s); the AWS keys are wrong or have expired", code)
	case status == http.StatusForbidden, status == http.StatusUnauthorized:
		return storage.Errorf(storage.StatusDenied, "access denied (%s); the credentials need s3:GetObject and s3:ListBucket", code)
	case status == 0 && strings.Contains(err.Error(), "get identity"):
		return storage.Errorf(storage.StatusDenied, "no AWS credentials were found; set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	case status >= http.StatusBadRequest:
		return storage.Errorf(storage.StatusUnreadable, "the store answers %d %s; try again later", status, code)
	case unreachable:
		return storage.Errorf(storage.StatusUnreadable, "the store cannot be reached: %v", network.Err)
	default:
		return storage.Errorf(storage.StatusUnreadable, "the connection to the store keeps breaking; try again later")
	}
}
