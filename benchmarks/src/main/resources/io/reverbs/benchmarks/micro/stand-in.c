/* A libibverbs with one device that does next to nothing. StandIn.java describes the two builds, IDLE and LOOPBACK. */
#include <errno.h>
#include <infiniband/verbs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#undef ibv_query_port
#undef ibv_reg_mr

#define NEW(type) calloc(1, sizeof(struct type))
#define DEPTH 65536
#define PAIRS 64

/* The rings' 16-bit indices wrap at DEPTH. Their users never have more open than they asked room for. */
struct completions { struct ibv_cq cq; int armed; uint16_t head, tail; struct ibv_wc ring[DEPTH]; };
struct receive { uint64_t id; struct ibv_sge into; };
struct receives { struct ibv_srq srq; uint16_t head, tail; struct receive ring[DEPTH]; };
struct pair { struct ibv_qp qp; uint32_t peer; };

static struct ibv_device device = {.name = "nothing0"};
static struct ibv_device *devices[] = {&device, NULL};
/* By number, and never reused, so that a send may look at a peer that another thread is destroying. */
static struct pair pairs[PAIRS];
static _Atomic uint32_t last_pair;

static int release(void *object) { free(object); return 0; }

#ifdef IDLE
static uint64_t last_id;

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad) {
  last_id = wr->wr_id;
  return 0;
}

static int poll_cq(struct ibv_cq *cq, int room, struct ibv_wc *wc) {
  wc->wr_id = last_id;
  wc->status = IBV_WC_SUCCESS;
  return 1;
}
#else
static void complete(struct ibv_cq *cq, struct ibv_wc wc) {
  struct completions *queue = (struct completions *)cq;
  queue->ring[queue->tail++] = wc;
  if (queue->armed) eventfd_write(cq->channel->fd, 1);
  queue->armed = 0;
}

static enum ibv_wc_status deliver(struct ibv_send_wr *wr, struct ibv_qp *to) {
  if (wr->opcode != IBV_WR_SEND || wr->num_sge != 1) return IBV_WC_LOC_QP_OP_ERR;
  if (to->state != IBV_QPS_RTR && to->state != IBV_QPS_RTS) return IBV_WC_RETRY_EXC_ERR;
  struct receives *queue = (struct receives *)to->srq;
  if (queue->head == queue->tail) return IBV_WC_RNR_RETRY_EXC_ERR;
  struct receive *next = &queue->ring[queue->head];
  uint32_t length = wr->sg_list->length;
  if (length > next->into.length) return IBV_WC_REM_INV_REQ_ERR;
  queue->head++;
  memcpy((void *)next->into.addr, (void *)wr->sg_list->addr, length);
  complete(to->recv_cq,
           (struct ibv_wc){.wr_id = next->id, .opcode = IBV_WC_RECV, .byte_len = length, .qp_num = to->qp_num});
  return IBV_WC_SUCCESS;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad) {
  struct ibv_qp *to = &pairs[((struct pair *)qp)->peer].qp;
  for (; wr; wr = wr->next) {
    enum ibv_wc_status status = qp->state == IBV_QPS_ERR ? IBV_WC_WR_FLUSH_ERR : deliver(wr, to);
    if (status != IBV_WC_SUCCESS) qp->state = IBV_QPS_ERR;
    if (status != IBV_WC_SUCCESS || wr->send_flags & IBV_SEND_SIGNALED)
      complete(qp->send_cq, (struct ibv_wc){.wr_id = wr->wr_id, .status = status, .qp_num = qp->qp_num});
  }
  return 0;
}

static int poll_cq(struct ibv_cq *cq, int room, struct ibv_wc *wc) {
  struct completions *queue = (struct completions *)cq;
  int count = 0;
  while (count < room && queue->head != queue->tail) wc[count++] = queue->ring[queue->head++];
  return count;
}
#endif

static int post_srq_recv(struct ibv_srq *srq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad) {
  struct receives *queue = (struct receives *)srq;
  for (; wr; wr = wr->next) queue->ring[queue->tail++] = (struct receive){wr->wr_id, *wr->sg_list};
  return 0;
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad) { return 0; }
static int req_notify_cq(struct ibv_cq *cq, int solicited) { ((struct completions *)cq)->armed = 1; return 0; }

struct ibv_device **ibv_get_device_list(int *count) { return devices; }
void ibv_free_device_list(struct ibv_device **list) {}

struct ibv_context *ibv_open_device(struct ibv_device *opened) {
  struct ibv_context *context = NEW(ibv_context);
  context->device = opened;
  context->async_fd = eventfd(0, 0);
  context->ops = (struct ibv_context_ops){
      .post_send = post_send, .post_recv = post_recv, .post_srq_recv = post_srq_recv,
      .poll_cq = poll_cq, .req_notify_cq = req_notify_cq};
  return context;
}

int ibv_close_device(struct ibv_context *context) { close(context->async_fd); return release(context); }

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attr) {
  *attr = (struct ibv_device_attr){
      .phys_port_cnt = 1, .max_qp_wr = DEPTH - 1, .max_cqe = DEPTH - 1, .max_sge = 16, .max_srq = 1};
  return 0;
}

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
  struct ibv_cq *cq = NEW(completions);
  cq->channel = channel;
  return cq;
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr) {
  uint32_t number = ++last_pair;
  if (number >= PAIRS) { errno = ENOMEM; return NULL; }
  pairs[number].qp =
      (struct ibv_qp){.qp_num = number, .send_cq = attr->send_cq, .recv_cq = attr->recv_cq, .srq = attr->srq};
  return &pairs[number].qp;
}

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask) {
  if (mask & IBV_QP_DEST_QPN) ((struct pair *)qp)->peer = attr->dest_qp_num;
  qp->state = attr->qp_state;
  return 0;
}

int ibv_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask, struct ibv_qp_init_attr *init) {
  attr->qp_state = qp->state;
  return 0;
}

int ibv_get_cq_event(struct ibv_comp_channel *channel, struct ibv_cq **cq, void **user) {
  return eventfd_read(channel->fd, &(eventfd_t){0});
}

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context) { return NEW(ibv_pd); }
struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *address, size_t length, int access) { return NEW(ibv_mr); }
struct ibv_srq *ibv_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *attr) { return NEW(receives); }
void ibv_ack_cq_events(struct ibv_cq *cq, unsigned int count) {}
int ibv_get_async_event(struct ibv_context *context, struct ibv_async_event *event) { return -1; }
void ibv_ack_async_event(struct ibv_async_event *event) {}
int ibv_dealloc_pd(struct ibv_pd *pd) { return release(pd); }
int ibv_dereg_mr(struct ibv_mr *mr) { return release(mr); }
int ibv_destroy_cq(struct ibv_cq *cq) { return release(cq); }
int ibv_destroy_srq(struct ibv_srq *srq) { return release(srq); }
int ibv_destroy_qp(struct ibv_qp *qp) { qp->state = IBV_QPS_RESET; return 0; }
