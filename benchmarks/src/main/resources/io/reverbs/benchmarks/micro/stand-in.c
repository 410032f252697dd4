/* A libibverbs with one device that does nothing: a post remembers its id, and a poll hands that back. */
#include <infiniband/verbs.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#undef ibv_query_port
#undef ibv_reg_mr

#define NEW(type) calloc(1, sizeof(struct type))

static struct ibv_device device = {.name = "nothing0"};
static struct ibv_device *devices[] = {&device, NULL};
static uint64_t last_id;

static int release(void *object) { free(object); return 0; }

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad) {
  last_id = wr->wr_id;
  return 0;
}

static int poll_cq(struct ibv_cq *cq, int room, struct ibv_wc *wc) {
  wc->wr_id = last_id;
  wc->status = IBV_WC_SUCCESS;
  return 1;
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad) { return 0; }
static int req_notify_cq(struct ibv_cq *cq, int solicited) { return 0; }

struct ibv_device **ibv_get_device_list(int *count) { return devices; }
void ibv_free_device_list(struct ibv_device **list) {}

struct ibv_context *ibv_open_device(struct ibv_device *opened) {
  struct ibv_context *context = NEW(ibv_context);
  context->device = opened;
  context->async_fd = eventfd(0, 0);
  context->ops = (struct ibv_context_ops){
      .post_send = post_send, .post_recv = post_recv, .poll_cq = poll_cq, .req_notify_cq = req_notify_cq};
  return context;
}

int ibv_close_device(struct ibv_context *context) { close(context->async_fd); return release(context); }
int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attr) { attr->phys_port_cnt = 1; return 0; }

int ibv_query_port(struct ibv_context *context, uint8_t port, struct _compat_ibv_port_attr *attr) {
  *(struct ibv_port_attr *)attr =
      (struct ibv_port_attr){.state = IBV_PORT_ACTIVE, .active_mtu = IBV_MTU_4096, .gid_tbl_len = 1};
  return 0;
}

ssize_t _ibv_query_gid_table(
    struct ibv_context *context, struct ibv_gid_entry *entries, size_t room, uint32_t flags, size_t size) {
  entries->port_num = 1;
  return 1;
}

struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context) {
  struct ibv_comp_channel *channel = NEW(ibv_comp_channel);
  channel->fd = eventfd(0, 0);
  return channel;
}

int ibv_destroy_comp_channel(struct ibv_comp_channel *channel) { close(channel->fd); return release(channel); }

struct ibv_cq *ibv_create_cq(
    struct ibv_context *context, int room, void *user, struct ibv_comp_channel *channel, int vector) {
  return NEW(ibv_cq);
}

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context) { return NEW(ibv_pd); }
struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *address, size_t length, int access) { return NEW(ibv_mr); }
struct ibv_srq *ibv_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *attr) { return NEW(ibv_srq); }
struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr) { return NEW(ibv_qp); }
int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask) { return 0; }
int ibv_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask, struct ibv_qp_init_attr *init) { return 0; }
int ibv_get_cq_event(struct ibv_comp_channel *channel, struct ibv_cq **cq, void **user) { return -1; }
void ibv_ack_cq_events(struct ibv_cq *cq, unsigned int count) {}
int ibv_get_async_event(struct ibv_context *context, struct ibv_async_event *event) { return -1; }
void ibv_ack_async_event(struct ibv_async_event *event) {}
int ibv_dealloc_pd(struct ibv_pd *pd) { return release(pd); }
int ibv_dereg_mr(struct ibv_mr *mr) { return release(mr); }
int ibv_destroy_cq(struct ibv_cq *cq) { return release(cq); }
int ibv_destroy_srq(struct ibv_srq *srq) { return release(srq); }
int ibv_destroy_qp(struct ibv_qp *qp) { return release(qp); }
